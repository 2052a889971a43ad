import { HookhaulError, notFound } from "@/lib/contract/errors";
import { idPattern, publicId, uuidOf } from "@/lib/contract/ids";
import { matchesType } from "@/lib/contract/type-pattern";
import { statusOf } from "@/lib/engine/endpoint";
import { touchLanes } from "@/lib/engine/sql/touch-lanes";
import type { Store } from "@/lib/infra/database/database";
import type { Actor } from "@/lib/services/access/actor";
import { resolveTenant } from "@/lib/services/access/tenant-scope";
import { audit } from "@/lib/services/audit/record";
import { findEndpoint, WITH_RELATIONS, type EndpointRecord } from "@/lib/services/endpoints/record";
import { changesBetween } from "@/lib/services/merge-patch";
import { cursorId, pageOf } from "@/lib/services/paging";
import { reroute } from "@/lib/services/tenants/record";
import { splitFilter } from "./channels";
import { inOrder, type OrderedPage } from "./ordered-page";
import { changeInterests, interestsOf, type Interests } from "./subscriptions";

const DISABLED = "It was disabled through the Svix API.";

/** What `endpoints.svix` holds. */
type Stored = { uid: string | null; metadata: Record<string, string>; version: number };

/** What Svix has on an endpoint that Hookhaul's own API does not set. */
export interface Extras extends Stored, Interests {
  disabled: boolean;
}

export const BLANK_EXTRAS: Extras = {
  uid: null,
  metadata: {},
  version: 1,
  eventTypes: null,
  channels: null,
  disabled: false,
};

export function extrasOf(endpoint: EndpointRecord): Extras {
  return {
    ...BLANK_EXTRAS,
    ...(endpoint.svix as Stored | null),
    ...interestsOf(endpoint.subscriptions),
    disabled: statusOf(endpoint) !== "active",
  };
}

const hasUid = (uid: string) => ({ svix: { path: ["uid"], equals: uid } });

export async function endpointIfAny(db: Store, actor: Actor, app: string, idOrUid: string) {
  const { id: tenantId } = await resolveTenant(db, actor, app);
  const named = idPattern("ep").test(idOrUid) ? { id: uuidOf(idOrUid) } : hasUid(idOrUid);
  return db.prisma.endpoint.findFirst({
    where: { tenantId, deletedAt: null, ...named },
    include: WITH_RELATIONS,
  });
}

export async function findAppEndpoint(db: Store, actor: Actor, app: string, idOrUid: string) {
  const endpoint = await endpointIfAny(db, actor, app, idOrUid);
  if (!endpoint) throw notFound("endpoint", idOrUid);
  return endpoint;
}

export async function listAppEndpoints(db: Store, actor: Actor, app: string, query: OrderedPage) {
  const { id: tenantId } = await resolveTenant(db, actor, app);
  const { beyond, direction, take } = inOrder(query, cursorId(query.cursor));
  const where = { tenantId, deletedAt: null, id: beyond };
  return pageOf(
    await db.prisma.endpoint.findMany({ where, include: WITH_RELATIONS, orderBy: { id: direction }, take }),
    query,
  );
}

/** A filter that is not on channels counts as passed, since there is no payload to try it on. */
export async function isListenedTo(db: Store, actor: Actor, app: string, type: string, channels: string[]) {
  const { id: tenantId } = await resolveTenant(db, actor, app);
  const subscriptions = await db.prisma.subscription.findMany({
    where: { endpoint: { tenantId, deletedAt: null, disabledReason: null } },
  });
  return subscriptions.some(
    ({ eventType, filter }) =>
      matchesType(eventType, type) &&
      (splitFilter(filter).channels?.some((each) => channels.includes(each)) ?? true),
  );
}

/** For `Caller.withEndpoint`. What `patch` leaves out stays as it is. */
export function savingExtras(actor: Actor, patch: Partial<Extras>) {
  return async (transaction: Store, id: string): Promise<void> => {
    const { prisma } = transaction;
    const targetId = publicId("ep", id);
    const endpoint = await findEndpoint(transaction, actor, targetId);
    const { tenantId } = endpoint;
    const given = Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined));
    const before = extrasOf(endpoint);
    const after: Extras = { ...before, ...given };
    const changes = changesBetween(before, after);
    if (Object.keys(changes).length === 0) return;

    const { uid, metadata, version, disabled } = after;
    const isTaken =
      changes.uid &&
      (await prisma.endpoint.count({ where: { tenantId, deletedAt: null, ...hasUid(changes.uid) } }));
    if (isTaken)
      throw new HookhaulError(
        "conflict",
        `An endpoint of this application has the uid "${uid}". Choose another.`,
      );
    // A paused endpoint reads as disabled already, so it is not switched and keeps its backlog.
    const switched = "disabled" in changes;
    await prisma.endpoint.updateMany({
      where: { id },
      data: {
        svix: { uid, metadata, version },
        ...(switched && { disabledReason: disabled ? DISABLED : null }),
      },
    });
    if (switched) await touchLanes(transaction, [id], { mend: !disabled });
    if ("eventTypes" in changes || "channels" in changes) {
      await changeInterests(transaction, id, changes);
      await reroute(transaction, tenantId);
    }
    await audit(transaction, actor, { action: "endpoint.updated", tenantId, targetId, detail: changes });
  };
}
