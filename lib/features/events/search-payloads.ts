import { createdAt } from "@/lib/contract/ids";
import { PAYLOAD_SEARCH } from "@/lib/contract/schemas/event";
import { idIsAmong } from "@/lib/pipeline/delivery/sql/fragments";
import { sql, type Sql } from "@/lib/platform/database/database";
import { scanPage, type Scan } from "@/lib/features/common/bounded-scan";
import { decodeCursor, encodeCursor, type PageQuery } from "@/lib/features/common/paging";
import { eventsWhere, type EventRow } from "./present";
import { payloadContains } from "./sql/payload-contains";

/** `octet_length` reads only the value's header. */
const SIZE = sql`
  SELECT id, coalesce(octet_length(data), 0) + coalesce(octet_length(metadata), 0) AS bytes FROM events WHERE id = s.id`;

/** A page of the scan's events whose payload contains `text`. Sizes are read first, to bound the bytes that are searched. */
export async function searchPayloads(db: Sql, query: PageQuery, scan: Omit<Scan, "details">, text: string) {
  const candidates = await scanPage<{ id: string; bytes: number }>(
    db,
    { ...query, limit: PAYLOAD_SEARCH.events },
    { ...scan, details: SIZE },
  );
  const ids: string[] = [];
  let totalBytes = 0;
  for (const { id, bytes } of candidates.rows) {
    if (totalBytes >= PAYLOAD_SEARCH.bytes) break;
    ids.push(id);
    totalBytes += bytes;
  }

  const matches = ids.length > 0 ? await findMatches(db, ids, text, query.limit + 1) : [];
  const rows = matches.slice(0, query.limit);
  const events = matches.length > query.limit ? ids.indexOf(rows.at(-1)!.id) + 1 : ids.length;
  const next_cursor =
    events < candidates.rows.length ? encodeCursor(ids[events - 1]!) : candidates.next_cursor;
  const searched = { events, back_to: next_cursor && createdAt(decodeCursor(next_cursor)!) };
  return { rows, next_cursor, searched };
}

function findMatches(db: Sql, ids: string[], text: string, limit: number): Promise<EventRow[]> {
  const matching = sql`
    SELECT id FROM events WHERE ${idIsAmong(ids)} AND ${payloadContains(text)} ORDER BY id DESC LIMIT ${limit}::int`;
  return db.query<EventRow>(sql`
    SELECT details.* FROM (${matching}) s, LATERAL (${eventsWhere(sql`e.id = s.id`)} LIMIT 1) details
    ORDER BY s.id DESC`);
}
