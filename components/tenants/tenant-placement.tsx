import { useQueryClient } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { useEdits } from "@/components/patterns/use-edits";
import { useApi, useCan } from "@/components/auth/session";
import { Card } from "@/components/ui/card";
import { Input } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { DEFAULT_TIER } from "@/lib/contract/schemas/pool";
import type { Tenant } from "./tenant-limits";

export function TenantPlacementCard({ tenant: { id, tier, pool } }: { tenant: Tenant }) {
  const [api, queries, canEdit] = [useApi(), useQueryClient(), useCan("administer")];
  const { values, changes, isEdited, edit, markSaved } = useEdits({ tier, pool: pool ?? "" });
  const control = (name: keyof typeof values): ComponentProps<"input"> => ({
    value: values[name],
    onChange: ({ target }) => edit({ [name]: target.value }),
    disabled: !canEdit,
  });

  async function save() {
    const changed = Object.entries(changes).map(([name, typed]) => [name, typed.trim() || null] as const);
    await api.tenants.update({ id, ...Object.fromEntries(changed) });
    await queries.invalidateQueries();
    markSaved();
    toast.success("Tier and pool saved");
  }

  return (
    <Card title="Tier and pool" description={!canEdit && "Only an admin can change the tier and pool."}>
      <Form onSubmit={save} unsaved={isEdited}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field name="tier" label="Tier" hint="Used as a metrics label, and to select tenants for a canary.">
            <Input placeholder={DEFAULT_TIER} {...control("tier")} />
          </Field>
          <Field name="pool" label="Pool" hint="The worker pool that sends this tenant's deliveries.">
            <Input placeholder="Not pinned" {...control("pool")} />
          </Field>
        </div>
        {canEdit && <SubmitButton variant="secondary">Save tier and pool</SubmitButton>}
      </Form>
    </Card>
  );
}
