import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { EVENT_TYPE } from "@/lib/contract/schemas/primitives";
import { decodeCursor, pageOf, presentPage } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { presentEventType, eventTypesVisibleTo, WITH_VERSION_NAMES } from "./store";

export const getEventType = service(operations.eventTypes.get, async ({ name }, { actor }, { db }) => {
  const eventType = await db.prisma.eventType.findUnique({
    where: { name, ...eventTypesVisibleTo(actor) },
    include: WITH_VERSION_NAMES,
  });
  if (!eventType) throw notFound("event type", name);
  return presentEventType(eventType);
});

export const listEventTypes = service(operations.eventTypes.list, async (query, { actor }, { db }) => {
  const found = await db.prisma.eventType.findMany({
    where: { name: { gt: decodeCursor(query.cursor, EVENT_TYPE) }, ...eventTypesVisibleTo(actor) },
    include: WITH_VERSION_NAMES,
    orderBy: { name: "asc" },
    take: query.limit + 1,
  });
  const keyedByName = found.map((row) => ({ ...row, id: row.name }));
  return presentPage(pageOf(keyedByName, query), presentEventType);
});
