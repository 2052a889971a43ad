import pg from "pg";
import { StartupError } from "@/lib/infra/startup-error";

/**
 * Runs `work` unless another import is under way, since each would create what both have found missing.
 * The lock is that of an open transaction: it holds behind a pooler too, and ends with a process that is killed.
 */
export async function asOnlyImport(databaseUrl: string, work: () => Promise<void>): Promise<void> {
  const client = new pg.Client(databaseUrl).on("error", () => {});
  await client.connect();
  try {
    await client.query("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0");
    const { rowCount } = await client.query(
      "SELECT WHERE pg_try_advisory_xact_lock(hashtext('hookhaul import'))",
    );
    if (!rowCount) throw new StartupError("Another import is running. Run this again once it has ended.");
    await work();
  } finally {
    await client.end();
  }
}
