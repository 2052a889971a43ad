import type { Vault } from "@/lib/platform/crypto/vault";
import { Database, sql } from "@/lib/platform/database/database";
import { checkMasterKey } from "@/lib/platform/database/installation";

const CHECK_TIMEOUT_MS = 20_000;
const ANALYZE_TIMEOUT_MS = 3_600_000;

/** A backup saved with the wrong master key could not be restored. */
export async function verifyBackupSource(databaseUrl: string, vault: Vault): Promise<void> {
  const db = new Database(databaseUrl, CHECK_TIMEOUT_MS);
  await checkMasterKey(db, vault).finally(() => db.close());
}

export async function prepareRestoredDatabase(databaseUrl: string, vault: Vault): Promise<void> {
  const db = new Database(databaseUrl, ANALYZE_TIMEOUT_MS);
  try {
    await checkMasterKey(db, vault);
    // A dump has no planner statistics.
    await db.query(sql`ANALYZE`);
  } finally {
    await db.close();
  }
}
