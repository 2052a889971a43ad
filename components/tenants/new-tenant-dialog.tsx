import { useRouter } from "next/navigation";
import { useRef } from "react";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi } from "@/components/auth/session";
import { Input } from "@/components/ui/input";
import { invalidField } from "@/lib/contract/errors";
import { tenantId } from "@/lib/contract/schemas/primitives";
import { tenantPath } from "./use-open-portal";

export function NewTenantDialog({ onClose }: { onClose(): void }) {
  const [api, router] = [useApi(), useRouter()];
  const sentId = useRef<string>(undefined);

  async function create(values: Record<string, string>) {
    const { data: id, error } = tenantId.safeParse(values.id!.trim());
    if (error) throw invalidField("id", error.issues[0]!.message);
    // A PUT would rename the tenant that has this id. After a lost response, that tenant is this form's own.
    const { data: found } = await api.stats.search({ q: id });
    if (id !== sentId.current && found.some((result) => result.type === "tenant" && result.id === id)) {
      throw invalidField("id", "A tenant with this ID already exists. Use a different ID.");
    }
    sentId.current = id;
    await api.tenants.put({ id, name: values.name!.trim() });
    router.push(tenantPath(id));
  }

  return (
    <FormDialog title="New tenant" action="Create tenant" onSubmit={create} onClose={onClose}>
      <Field name="name" label="Name">
        <Input placeholder="Acme Inc." autoComplete="off" />
      </Field>
      <Field
        name="id"
        label="ID"
        hint="Your own ID for this customer, used when you publish events. The ID cannot be changed later."
      >
        <Input placeholder="acme" autoComplete="off" autoCapitalize="none" spellCheck={false} />
      </Field>
    </FormDialog>
  );
}
