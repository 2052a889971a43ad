import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { EVENT_TYPE } from "@/lib/contract/schemas/primitives";
import { cursorId, pageOf } from "@/lib/services/paging";
import { service } from "@/lib/services/service";
import { presentEventType, shownTo, WITH_VERSION_NAMES } from "./record";

export const getEventType = service(operations.eventTypes.get, async ({ name }, { actor }, { db }) => {
  const entry = await db.prisma.eventType.findUnique({
    where: { name, ...shownTo(actor) },
    include: WITH_VERSION_NAMES,
  });
  if (!entry) throw notFound("event type", name);
  return presentEventType(entry);
});

export const listEventTypes = service(operations.eventTypes.list, async (query, { actor }, { db }) => {
  const found = await db.prisma.eventType.findMany({
    where: { name: { gt: cursorId(query.cursor, EVENT_TYPE) }, ...shownTo(actor) },
    include: WITH_VERSION_NAMES,
    orderBy: { name: "asc" },
    take: query.limit + 1,
  });
  const { rows, next_cursor } = pageOf(
    found.map((entry) => ({ ...entry, id: entry.name })),
    query,
  );
  return { data: rows.map(presentEventType), next_cursor };
});
