import { isDeepStrictEqual } from "node:util";
import type { InputErrors } from "./input-errors";
import type { TenantPatch } from "@/lib/contract/schemas/tenant";
import type { Runtime } from "@/lib/platform/process/runtime";
import { newEndpointSettings } from "@/lib/features/endpoints/create";
import { svixEndpointFields } from "@/lib/features/endpoints/svix-fields";
import { limitsOf } from "@/lib/features/tenants/limits";
import { groupBy } from "@/lib/features/common/group-by";
import { storedTenants, type StoredEndpoint, type StoredTenant } from "./stored-tenants";
import type { EndpointRow } from "./duplicates";
import { matchEndpoints } from "./match";
import type { EndpointStep, ImportRow } from "./row";

export interface TenantPlan {
  id: string;
  line: number;
  /** Set if the tenant is new. */
  create: (TenantPatch & { name: string }) | undefined;
  /** Set if its limit is too low for the file. */
  endpointLimit: number | undefined;
  /** Set unless the Svix API has already stored metadata for the tenant. */
  svixMetadata: Record<string, string> | undefined;
  steps: EndpointStep[];
}

/** A pull endpoint with a URL was switched from push, and keeps its push settings. */
export const importedEndpointSettings: typeof newEndpointSettings = (runtime, endpoint) =>
  endpoint.kind === "pull" && endpoint.url
    ? { ...newEndpointSettings(runtime, { ...endpoint, kind: "push" }), kind: "pull" }
    : newEndpointSettings(runtime, endpoint);

/** Compares the file with the database, and changes nothing. */
export async function planImport(
  runtime: Runtime,
  rows: ImportRow[],
  errors: InputErrors,
): Promise<TenantPlan[]> {
  const byTenant = groupBy(rows, ({ tenant }) => tenant);
  const stored = new Map<string | null, StoredTenant>();
  for await (const tenant of storedTenants(runtime.db, [...byTenant.keys()]))
    stored.set(tenant.externalId, tenant);

  return [...byTenant].map(([id, tenantRows]) => {
    const tenant = stored.get(id);
    const { svix_metadata, ...settings } = settingsOf(tenantRows, errors);
    const steps = stepsOf(runtime, tenantRows, tenant?.endpoints ?? [], errors);
    checkUids(steps, tenant?.endpoints ?? [], errors);
    const added = steps.filter((step) => !step.existing).length;
    const needed = (tenant?.endpoints.length ?? 0) + added;
    const limit = (!tenant && settings.limits?.endpoints) || limitsOf(tenant ?? { limits: {} }).endpoints;
    return {
      id,
      line: tenantRows[0]!.line,
      create: tenant ? undefined : { ...settings, name: settings.name ?? id },
      endpointLimit: added > 0 && needed > limit ? needed : undefined,
      svixMetadata: tenant?.svix ? undefined : svix_metadata,
      steps,
    };
  });
}

/** Any of a tenant's rows may give its fields, so long as they agree. */
function settingsOf(rows: ImportRow[], errors: InputErrors): ImportRow["settings"] {
  const given = new Map<string, { value: unknown; line: number }>();
  for (const { line, settings } of rows) {
    for (const [key, value] of Object.entries(settings)) {
      const first = given.get(key);
      if (value === undefined || isDeepStrictEqual(value, first?.value)) continue;
      if (first)
        errors.add(
          line,
          `Line ${first.line} gives this tenant's ${key} a different value. Use the same value on both lines.`,
        );
      else given.set(key, { value, line });
    }
  }
  return Object.fromEntries([...given].map(([key, { value }]) => [key, value]));
}

function checkUids(steps: EndpointStep[], stored: StoredEndpoint[], errors: InputErrors): void {
  const taken = new Set(stored.map((endpoint) => svixEndpointFields(endpoint).uid));
  for (const { line, svix, existing } of steps) {
    if (existing || !svix?.uid) continue;
    if (taken.has(svix.uid))
      errors.add(
        line,
        "Another endpoint of this tenant has the same uid. Change one of the two.",
        "svix.uid",
      );
    taken.add(svix.uid);
  }
}

function stepsOf(runtime: Runtime, rows: ImportRow[], stored: StoredEndpoint[], errors: InputErrors) {
  const endpointRows = rows.flatMap(({ line, endpoint, filters, pins, svix }): EndpointRow[] => {
    const settings = endpoint && errors.check(line, () => importedEndpointSettings(runtime, endpoint));
    if (!endpoint || !settings) return [];
    return [
      { url: settings.url, credentials: settings.credentials, step: { line, endpoint, filters, pins, svix } },
    ];
  });
  return matchEndpoints(runtime.vault, endpointRows, stored, errors);
}
