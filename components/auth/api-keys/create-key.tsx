import { useState } from "react";
import { endpointNameOf } from "@/components/endpoints/endpoint-names";
import { allPages } from "@/components/patterns/all-pages";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi, useApiQuery, useMe } from "@/components/auth/session";
import { errorText } from "@/components/ui/error-text";
import { Checkbox, Input, Options, Select } from "@/components/ui/input";
import { invalidField } from "@/lib/contract/errors";
import { ROLE_SCOPES, SCOPES, type Scope } from "@/lib/contract/permissions";
import { useManagedTenant } from "@/components/auth/managed-tenant";

const SCOPE_HINTS: Record<Scope, string> = {
  read: "Read resources, logs, payloads and statistics, but not secrets.",
  manage: "Manage endpoints, secrets, replays, API keys and members.",
  publish: "Publish events.",
  metrics: "Read metrics.",
  pull: "Only pull and acknowledge one endpoint's deliveries.",
};

export function CreateKey({ onCreated, onClose }: { onCreated(key: string): void; onClose(): void }) {
  const [api, me, tenant] = [useApi(), useMe(), useManagedTenant()];
  const [isPullKey, setIsPullKey] = useState(false);
  const roleScopes = ROLE_SCOPES[me.role!];
  const availableScopes: readonly Scope[] = tenant
    ? [...roleScopes.filter((scope) => scope !== "metrics"), "pull"]
    : roleScopes;

  async function create({ name = "", endpoint_id, ...checked }: Record<string, string>) {
    const scopes = SCOPES.filter((scope) => checked[scope]);
    if (scopes.length === 0) throw invalidField("scopes", "Select at least one scope.");
    if (isPullKey && !endpoint_id)
      throw invalidField("endpoint_id", "Select the endpoint that this key pulls from.");
    onCreated((await api.apiKeys.create({ name, scopes, endpoint_id, tenant: tenant ?? null })).key);
  }
  return (
    <FormDialog title="Create an API key" action="Create key" onSubmit={create} onClose={onClose}>
      <Field name="name" label="Name" hint="Describe where the key will be used.">
        <Input autoComplete="off" />
      </Field>
      <Field name="scopes" label="Scopes" group>
        {/* The changing key clears the other scopes, which a pull key cannot have. */}
        {availableScopes.map((scope) => (
          <Checkbox
            key={scope === "pull" ? scope : `${scope} ${isPullKey}`}
            name={scope}
            label={scope}
            hint={SCOPE_HINTS[scope]}
            className="py-1"
            {...(scope === "pull"
              ? { onChange: ({ target }) => setIsPullKey(target.checked) }
              : { defaultChecked: scope === "read" && !isPullKey, disabled: isPullKey })}
          />
        ))}
      </Field>
      {isPullKey && <EndpointField tenant={tenant} />}
    </FormDialog>
  );
}

function EndpointField({ tenant }: { tenant: string | undefined }) {
  const { data, error } = useApiQuery(["endpoints", "for a key", tenant], (api) =>
    allPages((page) => api.endpoints.list({ ...page, tenant })),
  );
  const endpoints = data?.filter(({ kind }) => kind === "pull");
  const hint =
    (error && errorText(error)) ??
    (endpoints?.length === 0 && "There are no pull endpoints yet. Add a pull endpoint first.");
  return (
    <Field name="endpoint_id" label="Endpoint" hint={hint}>
      <Select>
        <option value="">{endpoints || error ? "Select an endpoint" : "Loading…"}</option>
        <Options
          choices={endpoints?.map((each) => [each.id, `${endpointNameOf(each)} (${each.id})`]) ?? []}
        />
      </Select>
    </Field>
  );
}
