import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { useApi, useCan } from "@/components/auth/session";
import { Card } from "@/components/ui/card";
import { Input } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { invalidField } from "@/lib/contract/errors";
import type { TenantLimits } from "@/lib/contract/schemas/tenant";
import type { Client } from "@/sdk";

export type Tenant = Awaited<ReturnType<Client["tenants"]["get"]>>;

const LABELS: Record<keyof TenantLimits, string> = {
  endpoints: "Endpoints",
  requests_per_second: "API requests per second",
  manual_sends_per_minute: "Tests and replays per minute",
  running_replays: "Concurrent bulk replays",
};
const NAMES = Object.keys(LABELS) as (keyof TenantLimits)[];

function limitFrom(values: Record<string, string>, field: string): number | null {
  const typed = values[field]!.trim();
  if (!/^\d*$/.test(typed)) throw invalidField(field, "Enter a whole number, using only digits.");
  return typed ? Number(typed) : null;
}

export function TenantLimitsCard({ tenant: { id, limits } }: { tenant: Tenant }) {
  const [api, canEdit] = [useApi(), useCan("administer")];

  /** Only changed limits are sent, so that the others keep inheriting the defaults. */
  async function save(values: Record<string, string>) {
    const typed = NAMES.map((name) => [name, limitFrom(values, `limits.${name}`)] as const);
    await api.tenants.update({
      id,
      limits: Object.fromEntries(typed.filter(([name, limit]) => limit !== limits[name])),
    });
    toast.success("Limits saved");
  }

  return (
    <Card
      title="Limits"
      description={canEdit ? "Clear a field to restore its default." : "Only an admin can change limits."}
    >
      <Form onSubmit={save}>
        <div className="grid gap-4 sm:grid-cols-2 xl:grid-cols-4">
          {NAMES.map((name) => (
            <Field key={name} name={`limits.${name}`} label={LABELS[name]}>
              <Input
                key={limits[name]}
                inputMode="numeric"
                placeholder="Default"
                defaultValue={limits[name]}
                disabled={!canEdit}
              />
            </Field>
          ))}
        </div>
        {canEdit && <SubmitButton variant="secondary">Save limits</SubmitButton>}
      </Form>
    </Card>
  );
}
