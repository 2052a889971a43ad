import { notFound } from "@/lib/contract/errors";
import { createdAt, publicId, uuidOf } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import type { RejectedMessage } from "@/lib/contract/schemas/sources/rejected-message";
import { idRange, pageOf, presentPage } from "@/lib/features/common/paging";
import { service } from "@/lib/features/common/service";
import { findSource } from "@/lib/features/sources/store";
import { sql } from "@/lib/platform/database/database";
import type { Attributes } from "./store";

const PREVIEW_BYTES = 4096;

type Row = Pick<RejectedMessage, "id" | "message_id" | "tenant" | "reason" | "detail" | "size_bytes"> & {
  body: Buffer;
  attributes: string;
};

const selectFrom = (sourceId: string, bodyBytes: number) => sql`
  SELECT id, message_id, tenant, reason, detail, size_bytes, attributes, substring(body FOR ${bodyBytes}::int) AS body
  FROM rejected_messages WHERE source_id = ${sourceId}::uuid`;

export const listRejectedMessages = service(
  operations.sources.listRejected,
  async (query, _caller, { db }) => {
    const source = await findSource(db, query.name);
    const rows = await db.query<Row>(sql`
    ${selectFrom(source.id, PREVIEW_BYTES)} AND id < ${idRange(query).lt}::uuid
    ORDER BY id DESC LIMIT ${query.limit + 1}::int`);
    return presentPage(pageOf(rows, query), present);
  },
);

export const getRejectedMessage = service(
  operations.sources.getRejected,
  async ({ name, id }, _caller, { db }) => {
    const source = await findSource(db, name);
    const [row] = await db.query<Row>(
      sql`${selectFrom(source.id, LIMITS.rejectedMessageBytes)} AND id = ${uuidOf(id)}::uuid`,
    );
    if (!row) throw notFound("rejected message", id);
    return present(row);
  },
);

function present({ id, body, attributes, ...row }: Row): RejectedMessage {
  const isTruncated = body.length < row.size_bytes;
  return {
    ...row,
    ...encode(body, isTruncated),
    id: publicId("rej", id),
    headers: (JSON.parse(attributes) as Attributes).headers,
    body_truncated: isTruncated,
    created_at: createdAt(id),
  };
}

function encode(body: Buffer, isTruncated: boolean) {
  try {
    // As a stream, a truncated body may end in the middle of a character.
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(body, {
      stream: isTruncated,
    });
    return { body: text, body_encoding: "utf8" } as const;
  } catch {
    return { body: body.toString("base64"), body_encoding: "base64" } as const;
  }
}
