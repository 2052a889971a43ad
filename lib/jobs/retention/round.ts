import type { Archive } from "@/lib/infra/archive/archive";
import type { Database, Sql, Statement } from "@/lib/infra/database/database";
import type { Log } from "@/lib/infra/log";
import { removePage } from "@/lib/jobs/upkeep";

/** What one pass of retention works with. */
export interface Round {
  db: Database;
  /** For statements that read a whole day, or wait for other transactions. */
  patient: Sql;
  archive: Archive | undefined;
  retentionDays: number;
  log: Log;
  clock(): number;
  stopping: AbortSignal;
}

export async function removeAll(
  { patient, stopping }: Round,
  table: string,
  unwanted: Statement,
): Promise<void> {
  do stopping.throwIfAborted();
  while ((await removePage(patient, table, unwanted)) > 0);
}
