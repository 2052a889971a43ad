import type { Archive } from "@/lib/platform/archive/archive";
import type { Database, Sql, Statement } from "@/lib/platform/database/database";
import type { Log } from "@/lib/platform/telemetry/log";
import { deleteBatch } from "./maintenance-job";

export interface RetentionContext {
  db: Database;
  /** Has a long timeout, for statements that read a whole day or wait for other transactions. */
  longQueryDb: Sql;
  archive: Archive | undefined;
  retentionDays: number;
  log: Log;
  clock(): number;
  stopping: AbortSignal;
}

export async function deleteInBatches(
  { longQueryDb, stopping }: RetentionContext,
  table: string,
  condition: Statement,
): Promise<void> {
  do stopping.throwIfAborted();
  while ((await deleteBatch(longQueryDb, table, condition)) > 0);
}
