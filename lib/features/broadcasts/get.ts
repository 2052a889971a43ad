import { notFound } from "@/lib/contract/errors";
import { createdAt, publicId, uuidOf } from "@/lib/contract/ids";
import type { ResponseOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { sql, type Sql } from "@/lib/platform/database/database";
import { service } from "@/lib/features/common/service";

type Row = Omit<ResponseOf<typeof operations.broadcasts.get>, "id" | "created_at">;

export async function readBroadcast(db: Sql, taskId: string) {
  const id = publicId("brd", taskId);
  const [row] = await db.query<Row>(sql`
    SELECT params->>'type' AS type, status::text, total, queued FROM tasks
    WHERE id = ${taskId}::uuid AND kind = 'broadcast'`);
  if (!row) throw notFound("broadcast", id);
  return { ...row, id, created_at: createdAt(taskId) };
}

export const getBroadcast = service(operations.broadcasts.get, ({ id }, _caller, { db }) =>
  readBroadcast(db, uuidOf(id)),
);
