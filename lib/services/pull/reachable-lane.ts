import { notFound } from "@/lib/contract/errors";
import type { Store } from "@/lib/infra/database/database";
import type { Actor } from "@/lib/services/access/actor";
import { reachableBy } from "@/lib/services/endpoints/record";

/** Asked before the endpoint is locked, so that nobody can hold up another tenant's. */
export async function reachableLane({ prisma }: Store, actor: Actor, id: string): Promise<string> {
  const endpoint = await prisma.endpoint.findUnique({ where: reachableBy(actor, id), select: { id: true } });
  if (!endpoint) throw notFound("endpoint", id);
  return endpoint.id;
}
