import { hash } from "node:crypto";
import { invalidField } from "@/lib/contract/errors";
import { newUuid } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { EventContent } from "@/lib/contract/schemas/new-event";
import { orderingGroupOf, matchRoutes } from "./routing/match-routes";
import type { EventToStore } from "./sql/insert-events";
import type { TenantRoutes } from "./routing/load-routes";

const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

interface Origin {
  tenant: string;
  /** Set when the publisher belongs to a tenant, whose id may since have passed to another. */
  tenantId?: number | undefined;
  traceparent?: string | undefined;
  /** Goes before a field's name in an error, such as "events.17.". */
  field: string;
}

/** An event that has passed its checks but is not routed yet. */
export interface DraftEvent extends Origin {
  content: EventContent;
  bytes: Buffer;
  /** Tells a repeat from another event under the same idempotency key. */
  fingerprint: string | null;
}

export function draftEvent(content: EventContent, origin: Origin): DraftEvent {
  const bytes = Buffer.from(content.data.text);
  checkSize(`${origin.field}data`, bytes.length, LIMITS.dataBytes);
  checkSize(`${origin.field}metadata`, Buffer.byteLength(content.metadata?.text ?? ""), LIMITS.metadataBytes);
  return {
    tenant: origin.tenant,
    tenantId: origin.tenantId,
    field: origin.field,
    traceparent: TRACEPARENT.exec(origin.traceparent ?? "")?.[0],
    content,
    bytes,
    fingerprint: content.idempotency_key
      ? hash("sha256", `${content.type} ${content.data.text}`, "base64").slice(0, 22)
      : null,
  };
}

export function checkSize(field: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  const [size, most] = [bytes, limit].map((count) => count.toLocaleString("en"));
  throw invalidField(
    field,
    `It has ${size} bytes, and the limit is ${most}. Send less, or a link.`,
    "too_large",
  );
}

/** Gives each draft its id and its deliveries, by the routes at the same index. Ids rise in the order of the drafts. */
export async function routeDrafts(
  drafts: DraftEvent[],
  routesOfEach: TenantRoutes[],
): Promise<EventToStore[]> {
  const events: EventToStore[] = [];
  for (const [index, draft] of drafts.entries()) {
    const { tenantId, tier, version, routes, internalTypes } = routesOfEach[index]!;
    const internal = internalTypes.has(draft.content.type);
    const { matched, undecided } = await matchRoutes(internal ? [] : routes, draft.content);
    events.push({
      id: newUuid(),
      tenantId,
      tier,
      routingVersion: version,
      draft,
      internal,
      deliveries: matched.map(({ endpointId, ordering }) => ({
        id: newUuid(),
        endpointId,
        chain: orderingGroupOf(ordering, draft.content.ordering_key),
      })),
      undecidedEndpoints: undecided.map(({ endpointId }) => endpointId),
    });
  }
  return events;
}
