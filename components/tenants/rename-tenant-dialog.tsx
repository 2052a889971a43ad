import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi } from "@/components/auth/session";
import { Input } from "@/components/ui/input";
import type { Tenant } from "./tenant-limits";

export function RenameTenantDialog({ tenant: { id, name }, onClose }: { tenant: Tenant; onClose(): void }) {
  const api = useApi();
  return (
    <FormDialog
      title={`Rename ${name}`}
      description={`The name appears in the tenant's portal and emails. Its ID stays ${id}, so your code needs no change.`}
      action="Rename tenant"
      onSubmit={(values) => api.tenants.update({ id, name: values.name!.trim() })}
      onClose={onClose}
    >
      <Field name="name" label="Name">
        <Input defaultValue={name} autoComplete="off" />
      </Field>
    </FormDialog>
  );
}
