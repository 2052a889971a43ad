import { notFound } from "@/lib/contract/errors";
import { RawJson } from "@/lib/contract/raw-json";
import { DEFAULT_TIER } from "@/lib/contract/schemas/pool";
import type { Runtime } from "@/lib/platform/process/runtime";
import { audit } from "@/lib/features/audit/write";
import { endpointSettingsOf, type EndpointSettings } from "@/lib/features/endpoints/settings";
import type { Caller, Context } from "@/lib/features/common/service";
import { svixApplicationFields } from "@/lib/features/svix/applications";
import { storedTenants, type StoredEndpoint, type StoredTenant } from "./stored-tenants";

export async function exportRows(only: string | undefined, { actor }: Caller, context: Context) {
  const { db } = context;
  const tenants = await db.prisma.tenant.findMany({
    where: { externalId: only ?? { not: null } },
    select: { externalId: true },
    orderBy: { externalId: "asc" },
  });
  if (only && tenants.length === 0) throw notFound("tenant", only);
  const found = { rows: [] as object[], tenants: 0, endpoints: 0 };
  for await (const tenant of storedTenants(
    db,
    tenants.map(({ externalId }) => externalId!),
  )) {
    const { id: tenantId, externalId, endpoints } = tenant;
    const shared = tenantValues(tenant);
    found.tenants++;
    found.endpoints += endpoints.length;
    for (const endpoint of endpoints) found.rows.push({ ...shared, ...endpointValues(context, endpoint) });
    if (endpoints.length === 0) found.rows.push(shared);
    else
      await audit(db, actor, {
        action: "tenant.secrets_exported",
        tenantId,
        targetId: externalId!,
        detail: { endpoints: endpoints.length },
      });
  }
  return found;
}

function unlessEmpty<Value extends object>(value: Value): Value | undefined {
  return Object.values(value).some((member) => member !== undefined) ? value : undefined;
}

/** Only what was set, so that whatever follows a default goes on following it. */
function tenantValues(tenant: StoredTenant) {
  const { externalId, name, notificationEmails, status, tier, pool, limits } = tenant;
  return {
    tenant: externalId,
    tenant_name: name,
    notification_emails: unlessEmpty(notificationEmails),
    tenant_settings: unlessEmpty({
      status: status === "active" ? undefined : status,
      tier: tier === DEFAULT_TIER ? undefined : tier,
      pool: pool ?? undefined,
      limits: unlessEmpty(limits as object),
      svix_metadata: unlessEmpty(svixApplicationFields(tenant).metadata),
    }),
  };
}

function endpointValues(runtime: Runtime, endpoint: StoredEndpoint) {
  const setup = endpointSettingsOf(runtime, endpoint);
  const { format, legacy_signature, ...config } = setup.config;
  const { subscriptions } = endpoint;
  const filters = subscriptions.flatMap(({ eventType, filter }) =>
    filter ? { event_type: eventType, filter: new RawJson(filter) } : [],
  );
  return {
    url: urlOf(setup) || undefined,
    event_types: subscriptions.filter(({ filter }) => !filter).map(({ eventType }) => eventType),
    secret: setup.signing[0]!.secret,
    description: setup.description || undefined,
    // A disabled endpoint must not come back to life by being moved.
    paused: setup.paused || endpoint.disabledReason !== null,
    format,
    legacy_signature,
    config: unlessEmpty({ ...config, ...setup.security, headers: unlessEmpty(setup.headers) }),
    filters: unlessEmpty(filters),
    pins: unlessEmpty(Object.fromEntries(endpoint.pins.map(({ typeName, version }) => [typeName, version]))),
    verify_url: setup.verification === "get" || setup.verification || undefined,
    kind: setup.kind === "push" ? undefined : setup.kind,
    svix: endpoint.svix ?? undefined,
  };
}

function urlOf({ url, credentials }: EndpointSettings): string {
  if (!credentials) return url;
  const login = [credentials.username, credentials.password].map(encodeURIComponent).join(":");
  return url.replace("://", () => `://${login}@`);
}
