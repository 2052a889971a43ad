import { allPages } from "@/components/patterns/all-pages";
import { useLeavePage } from "@/components/patterns/use-leave-page";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { pluralize } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { useApi, useApiQuery } from "@/components/auth/session";
import { Input } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { invalidField } from "@/lib/contract/errors";
import type { Client } from "@/sdk";
import type { Tenant } from "./tenant-limits";

async function describeContents(api: Client, tenant: string): Promise<string[]> {
  const [endpoints, users, keys] = await Promise.all([
    allPages((page) => api.stats.endpoints({ tenant, ...page })),
    allPages((page) => api.users.list({ tenant, ...page })),
    allPages((page) => api.apiKeys.list({ tenant, ...page })),
  ]);
  const total = (field: "backlog" | "dead_letters") => endpoints.reduce((sum, row) => sum + row[field], 0);
  return [
    pluralize(endpoints.length, "endpoint"),
    `${pluralize(users.length, "user")}, ${pluralize(keys.length, "API key")} and all portal links`,
    `${pluralize(total("backlog"), "waiting delivery", "waiting deliveries")} and ${pluralize(total("dead_letters"), "dead letter")}`,
    "All events, including scheduled ones, with the delivery log and the tenant's audit log",
  ];
}

export function DeleteTenantDialog({ tenant: { id, name }, onClose }: { tenant: Tenant; onClose(): void }) {
  const [api, leavePage] = [useApi(), useLeavePage()];
  const contents = useApiQuery(["tenants", id, "contents"], (api) => describeContents(api, id), {
    gcTime: 0,
  });

  async function deleteTenant({ confirmation }: Record<string, string>) {
    if (confirmation?.trim() !== id) throw invalidField("confirmation", `Enter ${id} to delete this tenant.`);
    await api.tenants.delete({ id });
    toast.success(`Deleted ${name}.`);
    await leavePage("/admin");
  }
  return (
    <FormDialog
      danger
      unsaved={false}
      title={`Delete ${name}?`}
      description="Nothing more will be delivered to this tenant, and the following is deleted. This cannot be undone."
      action="Delete tenant"
      onSubmit={deleteTenant}
      onClose={onClose}
    >
      <Loaded query={contents} skeleton="h-24">
        {(lines) => (
          <ul className="list-disc space-y-1 pl-5">
            {lines.map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        )}
      </Loaded>
      <Field name="confirmation" label="Tenant ID" hint={`Enter ${id} to confirm.`}>
        <Input autoComplete="off" autoCapitalize="none" spellCheck={false} />
      </Field>
    </FormDialog>
  );
}
