import { connect } from "@/lib/platform/database/connection";
import { DatabaseUnavailableError } from "@/lib/platform/database/errors";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";
import { StartupError } from "@/lib/platform/process/startup-error";

/**
 * Runs `work` unless another import is under way, since each would create what both have found missing.
 * The lock is that of an open transaction: it holds behind a pooler too, and ends with a process that is killed.
 * `lost` is aborted if its connection breaks, after which another import could start.
 */
export async function withImportLock(
  databaseUrl: string,
  work: (lost: AbortSignal) => Promise<void>,
): Promise<void> {
  const lock = new AbortController();
  const client = await connect(databaseUrl);
  client.on("error", () => lock.abort(new DatabaseUnavailableError("the import's lock was lost")));
  try {
    await client.query("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0");
    const { rowCount } = await client.query(
      `SELECT WHERE pg_try_advisory_xact_lock(${advisoryLockKey("import").text})`,
    );
    if (!rowCount) throw new StartupError("Another import is running. Run this again once it has ended.");
    await work(lock.signal);
  } finally {
    await client.end();
  }
}
