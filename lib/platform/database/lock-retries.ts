import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseConnection } from "./connection";
import { DEADLOCK, LOCK_NOT_AVAILABLE, sqlState } from "./errors";

/** Short, because requests queue behind a pending lock, but over the second after which autovacuum gives up its lock. */
const LOCK_TIMEOUT_MS = 1200;
const MAX_BACKOFF_MS = 5000;

const OLDEST_LOCK_HOLDER = `
  SELECT pid, application_name AS application FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE pid <> pg_backend_pid() AND granted AND datname = current_database() AND relation IN (
    SELECT oid FROM pg_class WHERE relnamespace = quote_ident(current_schema())::regnamespace
  )
  ORDER BY xact_start NULLS FIRST, pid LIMIT 1`;

/**
 * Runs `script` in the connection's open transaction, retrying until it gets its locks. Rolling back to a
 * savepoint frees the locks of one try, and keeps those that the transaction held before.
 */
export async function runWithLockRetries(
  connection: DatabaseConnection,
  script: string,
  label: string,
): Promise<void> {
  await connection.query(`SET LOCAL lock_timeout = ${LOCK_TIMEOUT_MS}; SAVEPOINT before_try`);
  for (let tries = 1; ; tries++) {
    try {
      return void (await connection.query(script));
    } catch (error) {
      if (sqlState(error) !== LOCK_NOT_AVAILABLE && sqlState(error) !== DEADLOCK) throw error;
    }
    await connection.query("ROLLBACK TO before_try; SELECT pg_stat_clear_snapshot()");
    const [holder] = (await connection.query<{ pid: number; application: string }>(OLDEST_LOCK_HOLDER)).rows;
    const heldBy = holder
      ? `, probably held by ${holder.application || "a session"} (pid ${holder.pid})`
      : "";
    const pauseMs = Math.min(tries * 1000, MAX_BACKOFF_MS);
    // Not the logger, which the commands that migrate have turned off.
    console.error(`${label} is waiting for a lock${heldBy}. Trying again in ${pauseMs / 1000} s.`);
    await sleep(pauseMs);
  }
}
