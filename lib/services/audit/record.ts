import { newUuid } from "@/lib/contract/ids";
import type { Store } from "@/lib/infra/database/database";
import type { Prisma } from "@/lib/infra/database/generated/client";
import type { Actor } from "@/lib/services/access/actor";

interface Entry {
  /** Such as "endpoint.created". */
  action: `${string}.${string}`;
  tenantId: number | null;
  /** A public id. */
  targetId: string;
  /** Never a secret. */
  detail?: Prisma.InputJsonObject;
}

/** Call it in the transaction of the change, so that there is never one without the other. */
export async function audit(
  { prisma }: Store,
  actor: Pick<Actor, "type" | "id" | "name">,
  { detail = {}, ...entry }: Entry,
): Promise<void> {
  await prisma.auditEntry.createMany({
    data: {
      id: newUuid(),
      actorType: actor.type,
      actorId: actor.id,
      actorName: actor.name,
      detail,
      ...entry,
    },
  });
}
