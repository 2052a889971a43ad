import { DAY_MS } from "@/lib/contract/durations";
import { firstUuidAt } from "@/lib/contract/ids";
import type { Sql } from "./database";
import { partitionName } from "./drop-partitions";
import { sqlState } from "./errors";
import { Prisma } from "./generated/client";
import { advisoryLockKey, tableInCurrentSchema } from "./schema-scope";

const DAYS_AHEAD = 3;

const STORAGE = {
  events: "",
  // Room on each page for the update that ends a delivery, which then touches no index.
  deliveries: "WITH (fillfactor = 50)",
  attempts: "",
};

/** Ensures that history can be written from the day of `fromMs` until a few days after `toMs`. */
export async function ensurePartitions(db: Sql, fromMs: number, toMs = fromMs): Promise<void> {
  for (let day = Math.floor(fromMs / DAY_MS); day <= toMs / DAY_MS + DAYS_AHEAD; day++) {
    for (const [table, storage] of Object.entries(STORAGE)) {
      const name = partitionName(table, day * DAY_MS);
      // CREATE ... PARTITION OF would wait for every reader, and publishes would wait behind it. ATTACH does not.
      await db.query(
        Prisma.raw(`
        DO $$ BEGIN
          IF ${tableInCurrentSchema(name).text} IS NOT NULL THEN RETURN; END IF;
          PERFORM pg_advisory_xact_lock(${advisoryLockKey("partitions").text});
          CREATE TABLE ${name} (LIKE ${table} INCLUDING DEFAULTS INCLUDING COMPRESSION INCLUDING STORAGE) ${storage};
          ALTER TABLE ${table} ATTACH PARTITION ${name}
            FOR VALUES FROM ('${firstUuidAt(day * DAY_MS)}') TO ('${firstUuidAt((day + 1) * DAY_MS)}');
        EXCEPTION WHEN duplicate_table OR unique_violation THEN NULL;
        END $$`),
      );
    }
  }
}

/** Runs a write of new history, creating today's partitions if they are missing. */
export async function withPartitions<Result>(db: Sql, write: () => Promise<Result>): Promise<Result> {
  try {
    return await write();
  } catch (error) {
    if (sqlState(error) !== "23514") throw error;
    await ensurePartitions(db, Date.now() - 60_000);
    return write();
  }
}
