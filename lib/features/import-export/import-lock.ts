import { connect } from "@/lib/platform/database/connection";
import { DatabaseUnavailableError } from "@/lib/platform/database/errors";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";
import { StartupError } from "@/lib/platform/process/startup-error";

/**
 * Runs `work` unless another import is in progress, since both would create the same endpoints. A
 * transaction-level lock works behind a pooler, and is released if the process is killed. `lost` aborts if the lock's
 * connection breaks, after which another import could start.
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
    if (!rowCount)
      throw new StartupError(
        "Another import is running. Run this command again when that import has finished.",
      );
    await work(lock.signal);
  } finally {
    await client.end();
  }
}
