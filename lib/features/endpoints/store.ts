import { notFound } from "@/lib/contract/errors";
import { publicId, uuidOf } from "@/lib/contract/ids";
import { invalidateLanes } from "@/lib/pipeline/delivery/sql/invalidate-lanes";
import type { Store } from "@/lib/platform/database/database";
import type { Prisma } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import { audit } from "@/lib/features/audit/write";
import type { Context } from "@/lib/features/common/service";
import { lockTenant } from "@/lib/features/tenants/store";
import { tenantTransaction } from "@/lib/features/tenants/transaction";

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
    readonly transaction: Store,
    readonly endpoint: EndpointRecord,
    private readonly actor: Actor,
  ) {}

  async write(data: Prisma.EndpointUpdateManyMutationInput): Promise<void> {
    await this.transaction.prisma.endpoint.updateMany({ where: { id: this.endpoint.id }, data });
  }

  /** For any change that affects sending. */
  async invalidateLane({ resetBreaker = false } = {}): Promise<void> {
    this.lanesToWake = await invalidateLanes(this.transaction, [this.endpoint.id], { resetBreaker });
  }

  audit(action: `${string}.${string}`, detail?: Prisma.InputJsonObject): Promise<void> {
    const { id, tenantId } = this.endpoint;
    return audit(this.transaction, this.actor, { action, tenantId, targetId: publicId("ep", id), detail });
  }

  reload(): Promise<EndpointRecord> {
    return findEndpoint(this.transaction, this.actor, publicId("ep", this.endpoint.id));
  }
}

export async function changeEndpoint<Result>(
  { db, queues }: Context,
  actor: Actor,
  id: string,
  work: (change: EndpointChange) => Promise<Result>,
): Promise<Result> {
  const tenant = await db.prisma.tenant.findFirst({
    where: { endpoints: { some: endpointAccessFilter(actor, id) } },
  });
  if (!tenant?.externalId) throw notFound("endpoint", id);
  const owner = { id: tenant.id, externalId: tenant.externalId };
  const { result, lanes } = await tenantTransaction(db, owner.externalId, async (transaction) => {
    await lockTenant(transaction, owner);
    const change = new EndpointChange(transaction, await findEndpoint(transaction, actor, id), actor);
    return { result: await work(change), lanes: change.lanesToWake };
  });
  queues.wakeLanes(lanes);
  return result;
}
