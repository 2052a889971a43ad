import { notFound } from "@/lib/contract/errors";
import { createdAt } from "@/lib/contract/ids";
import { RawJson } from "@/lib/contract/raw-json";
import type { EventTypeResponse, TypeVersion } from "@/lib/contract/schemas/event-type";
import { sql, type Store } from "@/lib/platform/database/database";
import type { EventType, EventTypeVersion, Prisma } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";

export type EventTypeRecord = EventType & { versions: EventTypeVersion[] };

export const WITH_VERSIONS = { versions: { orderBy: { id: "desc" } } } satisfies Prisma.EventTypeInclude;

export const WITH_VERSION_NAMES = {
  versions: { ...WITH_VERSIONS.versions, select: { version: true } },
  // Schemas can be large, so they are counted instead of loaded.
  _count: { select: { versions: { where: { schema: { not: null } } } } },
} satisfies Prisma.EventTypeInclude;

export const eventTypesVisibleTo = ({ tenant }: Actor) => (tenant ? { internal: false } : {});

export async function findEventType({ prisma }: Store, actor: Actor, name: string): Promise<EventTypeRecord> {
  const eventType = await prisma.eventType.findUnique({
    where: { name, ...eventTypesVisibleTo(actor) },
    include: WITH_VERSIONS,
  });
  if (!eventType) throw notFound("event type", name);
  return eventType;
}

/** Makes changes to the event catalog run serially, and returns the current event type. Publishes do not wait for the lock. */
export async function lockEventType(transaction: Store, name: string): Promise<EventTypeRecord | null> {
  await transaction.query(sql`SELECT id FROM installation FOR NO KEY UPDATE`);
  return transaction.prisma.eventType.findUnique({ where: { name }, include: WITH_VERSIONS });
}

/** Makes the next publish for every tenant, on any process, reload the event catalog. */
export async function invalidateAllRoutes({ prisma }: Store): Promise<void> {
  await prisma.installation.updateMany({ data: { routingVersion: { increment: 1 } } });
}

/** Omitted JSON and JSON null are both stored as NULL. */
export const storedJson = (value: RawJson | undefined) =>
  value && value.text !== "null" ? value.text : null;

const rawJsonOf = (text: string | null) => (text === null ? null : new RawJson(text));

export function presentEventType(
  eventType: EventTypeRecord | Prisma.EventTypeGetPayload<{ include: typeof WITH_VERSION_NAMES }>,
): EventTypeResponse {
  const { name, description, internal, deprecated, validate } = eventType;
  return {
    name,
    description,
    example: rawJsonOf(eventType.example),
    internal,
    deprecated,
    validate,
    versions: eventType.versions.map(({ version }) => version),
    has_schema:
      "_count" in eventType
        ? eventType._count.versions > 0
        : eventType.versions.some(({ schema }) => schema !== null),
    created_at: eventType.createdAt.toISOString(),
    updated_at: eventType.updatedAt.toISOString(),
  };
}

export function presentVersion(row: EventTypeVersion): TypeVersion {
  return {
    name: row.typeName,
    version: row.version,
    schema: rawJsonOf(row.schema),
    example: rawJsonOf(row.example),
    deprecated: row.deprecated,
    created_at: createdAt(row.id),
  };
}
