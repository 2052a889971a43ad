import { useQueryClient } from "@tanstack/react-query";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { useEdits } from "@/components/patterns/use-edits";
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

function limitFrom(name: string, typed: string): number | null {
  const digits = typed.trim();
  if (!/^\d*$/.test(digits)) throw invalidField(`limits.${name}`, "Enter a whole number, using only digits.");
  return digits ? Number(digits) : null;
}

export function TenantLimitsCard({ tenant: { id, limits } }: { tenant: Tenant }) {
  const [api, queries, canEdit] = [useApi(), useQueryClient(), useCan("administer")];
  const { values, changes, isEdited, edit, markSaved } = useEdits(
    Object.fromEntries(NAMES.map((name) => [name, String(limits[name])])),
  );

  /** Only changed limits are sent, so that the others keep inheriting the defaults. */
  async function save() {
    const changed = Object.entries(changes).map(([name, typed]) => [name, limitFrom(name, typed!)] as const);
    await api.tenants.update({ id, limits: Object.fromEntries(changed) });
    await queries.invalidateQueries();
    markSaved();
    toast.success("Limits saved");
  }

  return (
    <Card
      title="Limits"
      description={canEdit ? "Clear a field to restore its default." : "Only an admin can change limits."}
    >
      <Form onSubmit={save} unsaved={isEdited}>
        <div className="grid gap-4 sm:grid-cols-2 xl:grid-cols-4">
          {NAMES.map((name) => (
            <Field key={name} name={`limits.${name}`} label={LABELS[name]}>
              <Input
                inputMode="numeric"
                placeholder="Default"
                value={values[name]}
                onChange={({ target }) => edit({ [name]: target.value })}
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
