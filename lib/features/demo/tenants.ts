import { DAY_MS, HOUR_MS } from "@/lib/contract/durations";
import { firstUuidAt, newUuid } from "@/lib/contract/ids";
import { encryptSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import { newLaneState, storedLaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { generateSecret } from "@/lib/pipeline/delivery/signing/signature";
import type { Store } from "@/lib/platform/database/database";
import type { Vault } from "@/lib/platform/crypto/vault";
import { SAMPLE_EVENT_TYPES, payloadOf, SAMPLE_VERSION, schemaOf } from "./event-types";
import { SAMPLE_ATTEMPT_RESULTS, TIMEOUT_MS } from "./attempt-results";
import { HISTORY_DAYS, RETRY_SCHEDULE_MS, type SampleEndpoint, type SampleTenant } from "./plan";

export interface StoredTenant {
  id: number;
  weight: number;
  endpoints: (SampleEndpoint & { id: string })[];
}

const CONFIG = { timeout_ms: TIMEOUT_MS, retry_policy: { schedule_ms: RETRY_SCHEDULE_MS } };

/** Writes the event catalog, and the tenants with their endpoints, dated before their history. */
export async function storeSampleTenants(
  { prisma }: Store,
  vault: Vault,
  given: SampleTenant[],
  now: number,
) {
  const createdAt = new Date(now - (HISTORY_DAYS + 1) * DAY_MS);
  const newId = () => firstUuidAt(createdAt.getTime()).slice(0, 14) + newUuid().slice(14);
  const types = SAMPLE_EVENT_TYPES.map((type) => ({ ...type, example: payloadOf(type, 1001, 4999) }));
  await prisma.eventType.createMany({
    data: types.map(({ name, description, example }) => ({ name, description, example, internal: false })),
  });
  await prisma.eventTypeVersion.createMany({
    data: types.map(({ name, example }) => ({
      id: newId(),
      typeName: name,
      version: SAMPLE_VERSION,
      schema: JSON.stringify(schemaOf(JSON.parse(example)), null, 2),
      example,
      deprecated: false,
    })),
  });
  const created = await prisma.tenant.createManyAndReturn({
    data: given.map(({ id, name }) => ({ externalId: id, name, createdAt })),
  });
  const ids = new Map(created.map(({ externalId, id }) => [externalId, id]));
  const tenants = given.map(({ id, weight, endpoints }): StoredTenant => ({
    id: ids.get(id)!,
    weight,
    endpoints: endpoints.map((endpoint) => ({ ...endpoint, id: newId() })),
  }));

  const endpoints = tenants.flatMap(({ id, endpoints }) => endpoints.map((each) => ({ ...each, owner: id })));
  await prisma.endpoint.createMany({
    data: endpoints.map(({ id, owner, url, description, ...endpoint }) => ({
      id,
      tenantId: owner,
      url,
      description,
      config: CONFIG,
      secrets: encryptSecrets(vault, id, {
        signing: [{ secret: generateSecret() }],
        headers: {},
        credentials: null,
      }),
      secretRotatedAt: createdAt,
      paused: ongoing(endpoint)?.cause === "paused",
      disabledReason:
        ongoing(endpoint)?.cause === "endpoint_disabled" ? "No delivery has succeeded for five days." : null,
    })),
  });
  await prisma.subscription.createMany({
    data: endpoints.flatMap(({ id, eventTypes }) =>
      eventTypes.map((eventType) => ({ id: newId(), endpointId: id, eventType })),
    ),
  });
  await prisma.lane.createMany({
    data: endpoints.map((endpoint) => ({ endpointId: endpoint.id, state: stateOf(endpoint, now) })),
  });
  return tenants;
}

const ongoing = ({ outages }: Pick<SampleEndpoint, "outages">) =>
  outages.find(({ toHoursAgo }) => toHoursAgo === undefined);

/** What the lane of an endpoint that is failing now would remember. */
function stateOf(endpoint: SampleEndpoint, now: number) {
  const outage = ongoing(endpoint);
  if (!outage || outage.cause === "paused" || outage.cause === "endpoint_disabled") return undefined;
  const { type, message } = SAMPLE_ATTEMPT_RESULTS[outage.cause].failure!;
  return storedLaneState({
    ...newLaneState(),
    failingSince: now - outage.fromHoursAgo * HOUR_MS,
    lastFailure: { at: now, type, message },
  });
}
