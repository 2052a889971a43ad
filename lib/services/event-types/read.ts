import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import type { Actor } from "@/lib/services/access/actor";
import { cursorId, pageOf } from "@/lib/services/paging";
import { service } from "@/lib/services/service";
import { presentEventType } from "./record";

const shownTo = ({ tenant }: Actor) => (tenant ? { internal: false } : {});

export const getEventType = service(operations.eventTypes.get, async ({ name }, { actor }, { db }) => {
  const entry = await db.prisma.eventType.findUnique({ where: { name, ...shownTo(actor) } });
  if (!entry) throw notFound("event type", name);
  return presentEventType(entry);
});

export const listEventTypes = service(operations.eventTypes.list, async (query, { actor }, { db }) => {
  const found = await db.prisma.eventType.findMany({
    where: { name: { gt: cursorId(query.cursor, /^[\w.-]+$/) }, ...shownTo(actor) },
    orderBy: { name: "asc" },
    take: query.limit + 1,
  });
  const { rows, next_cursor } = pageOf(
    found.map((entry) => ({ ...entry, id: entry.name })),
    query,
  );
  return { data: rows.map(presentEventType), next_cursor };
});
