import { RawJson } from "@/lib/contract/raw-json";
import { sql, type Store } from "@/lib/infra/database/database";
import type { EventType } from "@/lib/infra/database/generated/client";

/** Takes turns with every other change to the catalogue, and gives the entry as it is. Publishes do not wait for it. */
export async function lockEventType(transaction: Store, name: string): Promise<EventType | null> {
  await transaction.query(sql`SELECT id FROM installation FOR NO KEY UPDATE`);
  return transaction.prisma.eventType.findUnique({ where: { name } });
}

/** Makes the next publish for every tenant, on any process, read the internal types again. */
export async function rerouteAll({ prisma }: Store): Promise<void> {
  await prisma.installation.updateMany({ data: { routingVersion: { increment: 1 } } });
}

/** Whoever asks, a test goes to a tenant's receiver, so an internal type lends it no example. */
export async function exampleOf({ prisma }: Store, name: string): Promise<string | undefined> {
  return (await prisma.eventType.findUnique({ where: { name, internal: false } }))?.example ?? undefined;
}

export function presentEventType({ name, description, example, internal, createdAt, updatedAt }: EventType) {
  return {
    name,
    description,
    example: example === null ? null : new RawJson(example),
    internal,
    created_at: createdAt.toISOString(),
    updated_at: updatedAt.toISOString(),
  };
}
