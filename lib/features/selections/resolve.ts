import { invalidField, notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import type { Selection } from "@/lib/contract/schemas/selection";
import type { Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { tenantIdFilter } from "@/lib/features/auth/tenant-scope";

/** A selection with stored ids, limited to what its actor may see. Tasks store it in `params`. */
export type ResolvedSelection = {
  /** Null selects from every tenant. Always set if `endpointId` is. */
  tenantId: number | null;
  endpointId: string | null;
  eventType: string | null;
  /** Missing from the replays that version 0.1.0 stored. */
  tag?: string | null;
  cause: string | null;
  since: string;
  /** Never later than the request, so that a task does not find deliveries that were created after it. */
  until: string;
  /** Missing from the replays that version 0.1.0 stored. */
  requestedAt?: string;
};

type Input = { [Field in keyof Selection]?: Selection[Field] | null };

export async function resolveSelection(store: Store, actor: Actor, input: Input): Promise<ResolvedSelection> {
  const since = input.since ?? new Date(0).toISOString();
  if (input.until && Date.parse(input.until) <= Date.parse(since)) {
    throw invalidField("until", "The until time must be later than since.");
  }
  let tenantId = await tenantIdFilter(store, actor, input.tenant ?? undefined);
  const endpointId = input.endpoint_id ? uuidOf(input.endpoint_id) : null;
  if (endpointId) {
    const endpoint = await store.prisma.endpoint.findFirst({
      where: { id: endpointId, tenantId, tenant: { externalId: { not: null } } },
      select: { tenantId: true },
    });
    if (!endpoint) throw notFound("endpoint", input.endpoint_id!);
    tenantId = endpoint.tenantId;
  }
  return {
    tenantId: tenantId ?? null,
    endpointId,
    eventType: input.event_type ?? null,
    tag: input.tag ?? null,
    cause: input.cause ?? null,
    since,
    until: noLaterThanNow(input.until),
    requestedAt: noLaterThanNow(null),
  };
}

export function noLaterThanNow(time: string | null | undefined): string {
  const now = Date.now() + 1;
  return time && Date.parse(time) < now ? time : new Date(now).toISOString();
}
