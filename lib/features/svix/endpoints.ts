import { HookhaulError, notFound } from "@/lib/contract/errors";
import { idPattern, publicId, uuidOf } from "@/lib/contract/ids";
import { matchesType } from "@/lib/contract/type-pattern";
import { endpointStatusOf } from "@/lib/pipeline/delivery/endpoint-config";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import type { Store } from "@/lib/platform/database/database";
import type { Actor } from "@/lib/features/auth/actor";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";
import { audit } from "@/lib/features/audit/write";
import { findEndpoint, WITH_RELATIONS, type EndpointRecord } from "@/lib/features/endpoints/store";
import { changesBetween } from "@/lib/features/common/merge-patch";
import { decodeCursor, pageOf } from "@/lib/features/common/paging";
import { invalidateRoutes } from "@/lib/features/tenants/store";
import { splitFilter } from "./channels";
import { orderedPageArgs, type OrderedPageQuery } from "./ordered-page";
import { updateSvixFilters, svixFiltersOf, type SvixFilters } from "./subscriptions";

const DISABLED = "It was disabled through the Svix API.";

/** What `endpoints.svix` holds. */
type Stored = { uid: string | null; metadata: Record<string, string>; version: number };

/** What Svix has on an endpoint that Hookhaul's own API does not set. */
export interface SvixEndpointFields extends Stored, SvixFilters {
  disabled: boolean;
}

export const DEFAULT_SVIX_ENDPOINT_FIELDS: SvixEndpointFields = {
  uid: null,
  metadata: {},
  version: 1,
  eventTypes: null,
  channels: null,
  disabled: false,
};

export function svixEndpointFields(endpoint: EndpointRecord): SvixEndpointFields {
  return {
    ...DEFAULT_SVIX_ENDPOINT_FIELDS,
    ...(endpoint.svix as Stored | null),
    ...svixFiltersOf(endpoint.subscriptions),
    disabled: endpointStatusOf(endpoint) !== "active",
  };
}

const hasUid = (uid: string) => ({ svix: { path: ["uid"], equals: uid } });

export async function findAppEndpointOrNull(db: Store, actor: Actor, app: string, idOrUid: string) {
  const { id: tenantId } = await resolveTenant(db, actor, app);
  const named = idPattern("ep").test(idOrUid) ? { id: uuidOf(idOrUid) } : hasUid(idOrUid);
  return db.prisma.endpoint.findFirst({
    where: { tenantId, deletedAt: null, ...named },
    include: WITH_RELATIONS,
  });
}

export async function findAppEndpoint(db: Store, actor: Actor, app: string, idOrUid: string) {
  const endpoint = await findAppEndpointOrNull(db, actor, app, idOrUid);
  if (!endpoint) throw notFound("endpoint", idOrUid);
  return endpoint;
}

export async function listAppEndpoints(db: Store, actor: Actor, app: string, query: OrderedPageQuery) {
  const { id: tenantId } = await resolveTenant(db, actor, app);
  const { beyond, direction, take } = orderedPageArgs(query, decodeCursor(query.cursor));
  const where = { tenantId, deletedAt: null, id: beyond };
  return pageOf(
    await db.prisma.endpoint.findMany({ where, include: WITH_RELATIONS, orderBy: { id: direction }, take }),
    query,
  );
}

/** A filter that is not on channels counts as passed, since there is no payload to try it on. */
export async function hasSubscriber(db: Store, actor: Actor, app: string, type: string, channels: string[]) {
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
export function saveSvixFieldsHook(actor: Actor, patch: Partial<SvixEndpointFields>) {
  return async (transaction: Store, id: string): Promise<void> => {
    const { prisma } = transaction;
    const targetId = publicId("ep", id);
    const endpoint = await findEndpoint(transaction, actor, targetId);
    const { tenantId } = endpoint;
    const given = Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined));
    const before = svixEndpointFields(endpoint);
    const after: SvixEndpointFields = { ...before, ...given };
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
    if (switched) await invalidateLanes(transaction, [id], { mend: !disabled });
    if ("eventTypes" in changes || "channels" in changes) {
      await updateSvixFilters(transaction, id, changes);
      await invalidateRoutes(transaction, tenantId);
    }
    await audit(transaction, actor, { action: "endpoint.updated", tenantId, targetId, detail: changes });
  };
}
