import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { useApi, useCan } from "@/components/auth/session";
import { Card } from "@/components/ui/card";
import { Input } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { DEFAULT_TIER } from "@/lib/contract/schemas/pool";
import type { Tenant } from "./tenant-limits";

export function TenantPlacementCard({ tenant: { id, tier, pool } }: { tenant: Tenant }) {
  const [api, canEdit] = [useApi(), useCan("administer")];

  async function save(values: Record<string, string>) {
    await api.tenants.update({ id, tier: values.tier!.trim() || null, pool: values.pool!.trim() || null });
    toast.success("Tier and pool saved");
  }

  return (
    <Card title="Tier and pool" description={!canEdit && "Only an admin can change the tier and pool."}>
      <Form onSubmit={save}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field name="tier" label="Tier" hint="Used as a metrics label, and to select tenants for a canary.">
            <Input key={tier} placeholder={DEFAULT_TIER} defaultValue={tier} disabled={!canEdit} />
          </Field>
          <Field name="pool" label="Pool" hint="The worker pool that sends this tenant's deliveries.">
            <Input key={pool} placeholder="Not pinned" defaultValue={pool ?? ""} disabled={!canEdit} />
          </Field>
        </div>
        {canEdit && <SubmitButton variant="secondary">Save tier and pool</SubmitButton>}
      </Form>
    </Card>
  );
}
