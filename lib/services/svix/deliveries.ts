import { sql, type Store } from "@/lib/infra/database/database";
import { deliveriesWhere, type DeliveryRow } from "@/lib/services/deliveries/present";
import { WITH_RELATIONS } from "@/lib/services/endpoints/record";
import { cursorId, idRange, pageOf } from "@/lib/services/paging";
import { newestIn, scanPage } from "@/lib/services/scan";
import { deliversSuch, type HistoryPage, type MessageFilter } from "./messages";

interface Query extends HistoryPage, MessageFilter {
  statuses?: DeliveryRow["status"][] | undefined;
  attempted?: boolean | undefined;
}

/** Svix has one status for a message at an endpoint, which here is that of its latest delivery. */
export function latestDeliveriesTo(db: Store, endpointId: string, query: Query) {
  const { limit, cursor, since, statuses, attempted } = query;
  const events = idRange({ since, until: query.until });
  return scanPage<DeliveryRow>(
    db,
    { limit, cursor, since },
    {
      source: (window) => newestIn(window, sql`deliveries`, [sql`endpoint_id = ${endpointId}::uuid`]),
      filters: [
        sql`s.event_id >= ${events.gte}::uuid AND s.event_id < ${events.lt}::uuid`,
        statuses && sql`s.status::text = ANY(${statuses}::text[])`,
        attempted !== undefined && sql`(s.attempt_count > 0) = ${attempted}::boolean`,
        deliversSuch(query),
        sql`NOT EXISTS (
        SELECT FROM (SELECT id, endpoint_id FROM deliveries WHERE event_id = s.event_id OFFSET 0) later
        WHERE later.endpoint_id = s.endpoint_id AND later.id > s.id
      )`,
      ],
      details: deliveriesWhere(sql`d.id = s.id`),
    },
  );
}

/** By endpoint. */
export async function latestDeliveriesOf(db: Store, eventId: string): Promise<Map<string, DeliveryRow>> {
  const rows = await db.query<DeliveryRow>(deliveriesWhere(sql`d.event_id = ${eventId}::uuid`));
  return new Map(rows.sort((a, b) => (a.id < b.id ? -1 : 1)).map((row) => [row.endpoint_id, row]));
}

export async function destinationsOf(db: Store, eventId: string, query: HistoryPage) {
  const deliveries = await latestDeliveriesOf(db, eventId);
  const endpoints = await db.prisma.endpoint.findMany({
    where: { id: { in: [...deliveries.keys()], gt: cursorId(query.cursor) }, deletedAt: null },
    include: WITH_RELATIONS,
    orderBy: { id: "asc" },
    take: query.limit + 1,
  });
  const { rows, next_cursor } = pageOf(endpoints, query);
  return {
    rows: rows.map((endpoint) => ({ endpoint, delivery: deliveries.get(endpoint.id)! })),
    next_cursor,
  };
}
