import { isDeepStrictEqual } from "node:util";
import type { InputErrors } from "@/cli/common/input";
import { jsonLine } from "@/cli/common/output";
import { publicId } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import { RawJson } from "@/lib/contract/raw-json";
import type { TenantPatch } from "@/lib/contract/schemas/tenant";
import { decryptSecrets, endpointStatusOf } from "@/lib/pipeline/delivery/endpoint-config";
import type { Runtime } from "@/lib/platform/process/runtime";
import { newEndpointSettings } from "@/lib/features/endpoints/create";
import { svixEndpointFields } from "@/lib/features/svix/endpoints";
import { limitsOf } from "@/lib/features/tenants/limits";
import { mergeDuplicates, type EndpointRow } from "./duplicates";
import type { ImportRow } from "./read-rows";
import { storedTenants, type StoredEndpoint, type StoredTenant } from "./stored-tenants";

export interface EndpointStep {
  line: number;
  endpoint: NonNullable<ImportRow["endpoint"]>;
  /** The row's filtered subscriptions that are not there yet. */
  filters: ImportRow["filters"];
  /** Its pins of types that the endpoint does not pin yet. */
  pins: ImportRow["pins"];
  svix: ImportRow["svix"];
  existing?: { id: string; isPaused: boolean; knowsSecret: boolean };
}

export interface TenantPlan {
  id: string;
  line: number;
  /** Set if the tenant is new. */
  create: (TenantPatch & { name: string }) | undefined;
  /** Set if its limit is too low for the file. */
  endpointLimit: number | undefined;
  /** Set unless the Svix API has already written the tenant's. */
  svixMetadata: Record<string, string> | undefined;
  steps: EndpointStep[];
}

/** A pull endpoint with a URL was switched from push, and keeps what it had then. */
export const importedEndpointSettings: typeof newEndpointSettings = (runtime, endpoint) =>
  endpoint.kind === "pull" && endpoint.url
    ? { ...newEndpointSettings(runtime, { ...endpoint, kind: "push" }), kind: "pull" }
    : newEndpointSettings(runtime, endpoint);

/** Compares the file with the database, and changes nothing. */
export async function planImport(
  runtime: Runtime,
  entries: ImportRow[],
  faults: InputErrors,
): Promise<TenantPlan[]> {
  const byTenant = new Map<string, ImportRow[]>();
  for (const entry of entries) {
    if (!byTenant.has(entry.tenant)) byTenant.set(entry.tenant, []);
    byTenant.get(entry.tenant)!.push(entry);
  }
  const stored = new Map<string | null, StoredTenant>();
  for await (const tenant of storedTenants(runtime.db, [...byTenant.keys()]))
    stored.set(tenant.externalId, tenant);

  return [...byTenant].map(([id, own]) => {
    const tenant = stored.get(id);
    const { svix_metadata, ...settings } = settingsOf(own, faults);
    const steps = stepsOf(runtime, own, tenant?.endpoints ?? [], faults);
    checkUids(steps, tenant?.endpoints ?? [], faults);
    const added = steps.filter((step) => !step.existing).length;
    const needed = (tenant?.endpoints.length ?? 0) + added;
    const limit = (!tenant && settings.limits?.endpoints) || limitsOf(tenant ?? { limits: {} }).endpoints;
    return {
      id,
      line: own[0]!.line,
      create: tenant ? undefined : { ...settings, name: settings.name ?? id },
      endpointLimit: added > 0 && needed > limit ? needed : undefined,
      svixMetadata: tenant?.svix ? undefined : svix_metadata,
      steps,
    };
  });
}

/** Any of a tenant's rows may give its fields, so long as they agree. */
function settingsOf(entries: ImportRow[], faults: InputErrors): ImportRow["settings"] {
  const given = new Map<string, { value: unknown; line: number }>();
  for (const { line, settings } of entries) {
    for (const [key, value] of Object.entries(settings)) {
      const first = given.get(key);
      if (value === undefined || isDeepStrictEqual(value, first?.value)) continue;
      if (first)
        faults.add(line, `Line ${first.line} gives this tenant's ${key} another value. Make them agree.`);
      else given.set(key, { value, line });
    }
  }
  return Object.fromEntries([...given].map(([key, { value }]) => [key, value]));
}

function checkUids(steps: EndpointStep[], stored: StoredEndpoint[], faults: InputErrors): void {
  const taken = new Set(stored.map((endpoint) => svixEndpointFields(endpoint).uid));
  for (const { line, svix, existing } of steps) {
    if (existing || !svix?.uid) continue;
    if (taken.has(svix.uid))
      faults.add(line, "Another of this tenant's endpoints has it. Change one.", "svix.uid");
    taken.add(svix.uid);
  }
}

function stepsOf(runtime: Runtime, entries: ImportRow[], stored: StoredEndpoint[], faults: InputErrors) {
  const written = entries.flatMap(({ line, endpoint, filters, pins, svix }): EndpointRow[] => {
    const setup = endpoint && faults.check(line, () => importedEndpointSettings(runtime, endpoint));
    if (!endpoint || !setup) return [];
    return [
      { url: setup.url, credentials: setup.credentials, step: { line, endpoint, filters, pins, svix } },
    ];
  });
  // Rows that each have their endpoint already, as those of an export do, must each be paired with it.
  const missing = new Map<string, number>();
  for (const { url } of written) missing.set(url, (missing.get(url) ?? 0) + 1);
  for (const { url } of stored) missing.set(url, (missing.get(url) ?? 0) - 1);
  const isStored = ({ url }: EndpointRow) => missing.get(url)! <= 0;
  const others = written.filter((row) => !isStored(row));
  const rows = [...written.filter(isStored), ...mergeDuplicates(others, faults)];
  for (const { line, endpoint, filters } of rows.map(({ step }) => step)) {
    if (new Set(endpoint.event_types).size + filters.length > LIMITS.subscriptionsPerEndpoint) {
      faults.add(
        line,
        `Give this endpoint at most ${LIMITS.subscriptionsPerEndpoint} event types and filters in all.`,
      );
    }
  }

  const unmatched = new Map<string, StoredEndpoint[]>();
  for (const each of stored) unmatched.set(each.url, [...(unmatched.get(each.url) ?? []), each]);
  // A tenant can have several endpoints at one URL, so those that also share a secret are paired first.
  for (const needsSecret of [true, false]) {
    for (const { url, step } of rows.filter(({ step }) => !step.existing)) {
      const candidates = unmatched.get(url) ?? [];
      const signsWithIt = (each: (typeof candidates)[number]) =>
        decryptSecrets(runtime.vault, each).signing.some(({ secret }) => secret === step.endpoint.secret);
      const at = needsSecret ? candidates.findIndex(signsWithIt) : 0;
      const [match] = at < 0 ? [] : candidates.splice(at, 1);
      if (!match) continue;
      const knowsSecret = needsSecret || !step.endpoint.secret;
      step.existing = {
        id: publicId("ep", match.id),
        isPaused: endpointStatusOf(match) === "paused",
        knowsSecret,
      };
      step.pins = step.pins.filter(({ name }) => !match.pins.some(({ typeName }) => typeName === name));
      step.filters = step.filters.filter(
        ({ event_type, filter }) =>
          !match.subscriptions.some(
            (has) =>
              has.eventType === event_type &&
              has.filter &&
              jsonLine(new RawJson(has.filter)) === jsonLine(filter),
          ),
      );
    }
  }
  return rows.map(({ step }) => step);
}
