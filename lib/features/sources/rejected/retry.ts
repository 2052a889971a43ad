import { HookhaulError, notFound } from "@/lib/contract/errors";
import { firstUuidAt, uuidOf } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { audit } from "@/lib/features/audit/write";
import { decodeCursor, encodeCursor } from "@/lib/features/common/paging";
import { service, type Context } from "@/lib/features/common/service";
import { countAccepted, PAGE, publishMessages, Rejection } from "@/lib/features/sources/messages/publish";
import { findSource } from "@/lib/features/sources/store";
import { sql, type Statement } from "@/lib/platform/database/database";
import type { Source } from "@/lib/platform/database/generated/client";
import { rejectionsOf, type Attributes } from "./store";

const RETRY_ALL_MS = 10_000;
const action = "source.messages_retried";

export const retryRejectedMessage = service(
  operations.sources.retryRejected,
  async ({ name, id }, { actor }, context) => {
    const source = await findSource(context.db, name);
    const [result] = (await retryPage(context, source, sql`id = ${uuidOf(id)}::uuid`)).results;
    if (!result) throw notFound("rejected message", id);
    if (result instanceof Rejection) throw new HookhaulError("invalid_request", result.detail);
    await audit(context.db, actor, { action, targetId: name, detail: { count: 1 } });
    return result;
  },
);

export const retryAllRejectedMessages = service(
  operations.sources.retryAllRejected,
  async ({ name, cursor }, { actor }, context) => {
    const source = await findSource(context.db, name);
    const deadline = performance.now() + RETRY_ALL_MS;
    const counts = { accepted: 0, rejected: 0 };
    let after: string | undefined = decodeCursor(cursor) ?? firstUuidAt(0);
    try {
      while (after && performance.now() < deadline) {
        const { results, lastId } = await retryPage(context, source, sql`id > ${after}::uuid`);
        for (const result of results) counts[result instanceof Rejection ? "rejected" : "accepted"]++;
        after = lastId;
      }
    } finally {
      if (counts.accepted > 0)
        await audit(context.db, actor, { action, targetId: name, detail: { count: counts.accepted } });
    }
    return { ...counts, next_cursor: after ? encodeCursor(after) : null };
  },
);

/** A message leaves the list after its event commits. If that fails, the next retry finds the event by its key. */
async function retryPage(context: Context, source: Source, condition: Statement) {
  type Row = { id: string; message_id: string; body: Buffer; size_bytes: number; attributes: string };
  const rows = await context.db.query<Row>(sql`
    SELECT id, message_id, body, size_bytes, attributes FROM (
      SELECT *, sum(size_bytes) OVER (ORDER BY id) - size_bytes AS bytes_before FROM rejected_messages
      WHERE source_id = ${source.id}::uuid AND ${condition} ORDER BY id LIMIT ${PAGE.messages}::int
    ) page
    WHERE bytes_before < ${PAGE.bytes}::int ORDER BY id`);
  if (rows.length === 0) return { results: [], lastId: undefined };

  const messages = rows.map(({ message_id: id, body, size_bytes: sizeBytes, attributes }) => ({
    ...(JSON.parse(attributes) as Attributes),
    id,
    body,
    sizeBytes,
  }));
  const results = await publishMessages(context, source, messages);
  const rejections = rejectionsOf(rows, results);
  const published = rows.filter((_row, index) => !(results[index] instanceof Rejection));
  await context.db.query(sql`
    WITH published AS (
      DELETE FROM rejected_messages WHERE id = ANY(${published.map(({ id }) => id)}::uuid[])
    ), rejected_again AS (
      UPDATE rejected_messages m SET tenant = coalesce(r.tenant, m.tenant), reason = r.reason, detail = r.detail
      FROM unnest(
        ${rejections.map(({ item }) => item.id)}::uuid[],
        ${rejections.map(({ tenant }) => tenant)}::text[],
        ${rejections.map(({ reason }) => reason)}::text[],
        ${rejections.map(({ detail }) => detail)}::text[]
      ) AS r(id, tenant, reason, detail)
      WHERE m.id = r.id
    )
    UPDATE sources SET accepted = accepted + ${countAccepted(results)}::int WHERE id = ${source.id}::uuid`);
  return { results, lastId: rows.at(-1)!.id };
}
