import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { endpointNameOf } from "@/components/endpoints/endpoint-names";
import { allPages } from "@/components/patterns/all-pages";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi, useMe } from "@/components/auth/session";
import { Checkbox, Input, Select } from "@/components/ui/input";
import { invalidField } from "@/lib/contract/errors";
import { ROLE_SCOPES, SCOPES, type Scope } from "@/lib/contract/permissions";
import { useManagedTenant } from "@/components/auth/managed-tenant";

const SCOPE_HINTS: Record<Scope, string> = {
  read: "Lists, logs, payloads and charts, but no secrets.",
  manage: "Endpoints, secrets, replays, keys and members.",
  publish: "Publishes events.",
  metrics: "Scrapes the metrics.",
  pull: "Pulls and acknowledges one endpoint's deliveries, and nothing else.",
};

export function CreateKey({ onCreated, onClose }: { onCreated(key: string): void; onClose(): void }) {
  const [api, me, tenant] = [useApi(), useMe(), useManagedTenant()];
  const [pulls, setPulls] = useState(false);
  const held = ROLE_SCOPES[me.role!];
  const offered: readonly Scope[] = tenant ? [...held.filter((scope) => scope !== "metrics"), "pull"] : held;

  async function create({ name = "", endpoint_id, ...ticked }: Record<string, string>) {
    const scopes = SCOPES.filter((scope) => ticked[scope]);
    if (scopes.length === 0) throw invalidField("scopes", "Choose at least one.");
    if (pulls && !endpoint_id)
      throw invalidField("endpoint_id", "Choose the endpoint that this key pulls from.");
    onCreated((await api.apiKeys.create({ name, scopes, endpoint_id, tenant: tenant ?? null })).key);
  }
  return (
    <FormDialog title="Create an API key" action="Create key" onSubmit={create} onClose={onClose}>
      <Field name="name" label="Name" hint="Say where it will be used.">
        <Input autoComplete="off" />
      </Field>
      <Field name="scopes" label="Scopes" group>
        {/* The changing key clears the other scopes, which a pull key cannot have. */}
        {offered.map((scope) => (
          <Checkbox
            key={scope === "pull" ? scope : `${scope} ${pulls}`}
            name={scope}
            label={scope}
            hint={SCOPE_HINTS[scope]}
            className="py-1"
            {...(scope === "pull"
              ? { onChange: ({ target }) => setPulls(target.checked) }
              : { defaultChecked: scope === "read" && !pulls, disabled: pulls })}
          />
        ))}
      </Field>
      {pulls && <EndpointField tenant={tenant} />}
    </FormDialog>
  );
}

function EndpointField({ tenant }: { tenant: string | undefined }) {
  const api = useApi();
  const { data, error } = useQuery({
    queryKey: ["endpoints", "for a key", tenant],
    queryFn: () => allPages((page) => api.endpoints.list({ ...page, tenant })),
  });
  const endpoints = data?.filter(({ kind }) => kind === "pull");
  const hint =
    error?.message ?? (endpoints?.length === 0 && "There are no pull endpoints yet. Add one first.");
  return (
    <Field name="endpoint_id" label="Endpoint" hint={hint}>
      <Select>
        <option value="">{endpoints || error ? "Choose an endpoint" : "Loading…"}</option>
        {endpoints?.map((endpoint) => (
          <option key={endpoint.id} value={endpoint.id}>
            {endpointNameOf(endpoint)} ({endpoint.id})
          </option>
        ))}
      </Select>
    </Field>
  );
}
