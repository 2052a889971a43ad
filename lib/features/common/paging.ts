import { invalidField } from "@/lib/contract/errors";
import { firstUuidAt } from "@/lib/contract/ids";

export interface PageQuery {
  limit: number;
  cursor?: string | undefined;
  since?: string | undefined;
  until?: string | undefined;
  oldestFirst?: boolean | undefined;
}

export interface Page<Row> {
  rows: Row[];
  next_cursor: string | null;
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** The id that a cursor stands for, which must look like `shape`. An empty cursor asks for the first page. */
export function decodeCursor(cursor: string | undefined, shape = UUID): string | undefined {
  if (!cursor) return undefined;
  const id = Buffer.from(cursor, "base64url").toString();
  if (shape.test(id)) return id;
  throw invalidField(
    "cursor",
    "This cursor is not valid. Use the next_cursor of the previous page, unchanged.",
  );
}

/** The ids that a page may hold. Since ids sort by time, this also narrows the partitions that are read. */
export function idRange({ cursor, since, until }: Omit<PageQuery, "limit">): { gte: string; lt: string } {
  const end = firstUuidAt(until ? Date.parse(until) : Infinity);
  const last = decodeCursor(cursor);
  return { gte: firstUuidAt(since ? Date.parse(since) : 0), lt: last && last < end ? last : end };
}

/** Prisma's arguments for a page, newest first. The extra row shows whether another page follows. */
export const newestFirst = ({ limit }: PageQuery) => ({ orderBy: { id: "desc" }, take: limit + 1 }) as const;

export const encodeCursor = (id: string | number) => Buffer.from(String(id)).toString("base64url");

export function pageOf<Row extends { id: string | number }>(rows: Row[], { limit }: PageQuery): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), next_cursor: last ? encodeCursor(last.id) : null };
}

export function presentPage<Row, Item>({ rows, next_cursor }: Page<Row>, present: (row: Row) => Item) {
  return { data: rows.map(present), next_cursor };
}
