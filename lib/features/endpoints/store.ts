import { notFound } from "@/lib/contract/errors";
import { publicId, uuidOf } from "@/lib/contract/ids";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import type { Store } from "@/lib/platform/database/database";
import type { Prisma } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import type { Context } from "@/lib/features/common/service";
import { lockTenant } from "@/lib/features/tenants/store";
import { tenantTransaction } from "@/lib/features/tenants/transaction";
import { auditEndpoint } from "./audit";
import { loadAuditedEndpoint, type AuditedEndpoint } from "./audited-values";

export const WITH_RELATIONS = {
  tenant: { select: { externalId: true } },
  lane: { select: { state: true, mends: true } },
  subscriptions: { select: { eventType: true, filter: true }, orderBy: { id: "asc" } },
} satisfies Prisma.EndpointInclude;

export type EndpointRecord = Prisma.EndpointGetPayload<{ include: typeof WITH_RELATIONS }>;

/** What deletion does to an endpoint's row. */
export const tombstone = () => ({ deletedAt: new Date(), secrets: new Uint8Array() });

export const endpointAccessFilter = (actor: Actor, id: string) => ({
  id: uuidOf(id),
  tenantId: actor.tenant?.id,
  deletedAt: null,
});

export async function findEndpoint({ prisma }: Store, actor: Actor, id: string): Promise<EndpointRecord> {
  const endpoint = await prisma.endpoint.findUnique({
    where: endpointAccessFilter(actor, id),
    include: WITH_RELATIONS,
  });
  if (!endpoint?.tenant.externalId) throw notFound("endpoint", id);
  return endpoint;
}

/** One endpoint, inside a transaction that holds its tenant's lock. */
export class EndpointChange {
  lanesToWake: string[] = [];

  constructor(
    private readonly context: Context,
    readonly transaction: Store,
    readonly endpoint: EndpointRecord,
    private readonly actor: Actor,
    /** The endpoint as of the previous audit entry. Null if it is new. */
    private audited: AuditedEndpoint | null,
  ) {}

  async write(data: Prisma.EndpointUpdateManyMutationInput): Promise<void> {
    await this.transaction.prisma.endpoint.updateMany({ where: { id: this.endpoint.id }, data });
  }

  /** For any change that affects sending. */
  async invalidateLane({ resetBreaker = false } = {}): Promise<void> {
    this.lanesToWake = await invalidateLanes(this.transaction, [this.endpoint.id], { resetBreaker });
  }

  /** Call after the writes, whose old and new values the entry gets. */
  async audit(action: `${string}.${string}`, detail?: Prisma.InputJsonObject): Promise<void> {
    const [before, after] = [this.audited, await loadAuditedEndpoint(this.transaction, this.endpoint.id)];
    await auditEndpoint(this.context, this.transaction, this.actor, { action, detail, before, after });
    this.audited = after;
  }

  reload(): Promise<EndpointRecord> {
    return findEndpoint(this.transaction, this.actor, publicId("ep", this.endpoint.id));
  }
}

export async function changeEndpoint<Result>(
  context: Context,
  actor: Actor,
  id: string,
  work: (change: EndpointChange) => Promise<Result>,
): Promise<Result> {
  const { db, queues } = context;
  const tenant = await db.prisma.tenant.findFirst({
    where: { endpoints: { some: endpointAccessFilter(actor, id) } },
  });
  if (!tenant?.externalId) throw notFound("endpoint", id);
  const owner = { id: tenant.id, externalId: tenant.externalId };
  const { result, lanes } = await tenantTransaction(db, owner.externalId, async (transaction) => {
    await lockTenant(transaction, owner);
    const endpoint = await findEndpoint(transaction, actor, id);
    const before = await loadAuditedEndpoint(transaction, endpoint.id);
    const change = new EndpointChange(context, transaction, endpoint, actor, before);
    return { result: await work(change), lanes: change.lanesToWake };
  });
  queues.wakeLanes(lanes);
  return result;
}
