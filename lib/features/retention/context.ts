import type { Archive } from "@/lib/platform/archive/archive";
import type { Database, Sql, Statement } from "@/lib/platform/database/database";
import type { Log } from "@/lib/platform/telemetry/log";
import { deleteBatch } from "./maintenance-job";

/** What one pass of retention works with. */
export interface RetentionContext {
  db: Database;
  /** For statements that read a whole day, or wait for other transactions. */
  longQueryDb: Sql;
  archive: Archive | undefined;
  retentionDays: number;
  log: Log;
  clock(): number;
  stopping: AbortSignal;
}

export async function deleteInBatches(
  { longQueryDb: patient, stopping }: RetentionContext,
  table: string,
  unwanted: Statement,
): Promise<void> {
  do stopping.throwIfAborted();
  while ((await deleteBatch(patient, table, unwanted)) > 0);
}
