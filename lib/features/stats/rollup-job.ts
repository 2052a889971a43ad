import { setImmediate as yieldToEventLoop, setTimeout as sleep } from "node:timers/promises";
import { ROLLUP_DELTA_JSON, talliesOf, type RollupDelta } from "@/lib/pipeline/rollups/deltas";
import { rollupExpiryOf, GRAINS } from "@/lib/pipeline/rollups/grains";
import { addOnConflict, addToRollups, ALL_TENANTS_ID, ROLLUP_LOCK, TENANT_KEY } from "./rollup-store";
import type { Tally } from "@/lib/pipeline/rollups/tally";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";
import { countAttemptUsage } from "@/lib/features/usage/attempts";

const INTERVAL_MS = 2000;
/** Aggregation costs grow with the rows written, not with traffic, so the worker pauses longer after writing many rows. */
const PAUSE_PER_ROW_MS = 1;
const MAX_PAUSE_MS = 30_000;
const BATCH_ROWS = 50_000;
const BATCH_BYTES = 16 * 2 ** 20;
/** Every statistics query parses the pending deltas, so this many bytes of them end a pause early. */
const MAX_PENDING_BYTES = 2 ** 20;
const PURGE_BATCH_SIZE = 2000;

/** Aggregates deltas into the rollups until `stopping` is aborted. */
export function startRollupJob({ db, log }: Runtime, stopping: AbortSignal): () => Promise<void> {
  return repeat(log, "aggregate rollups", INTERVAL_MS, async () => {
    if ((await db.query(sql`SELECT FROM rollup_deltas LIMIT 1`)).length === 0) return;
    let batch;
    do batch = await db.transaction(aggregateBatch);
    while (batch.wasFull && !stopping.aborted);
    let pauseMs = Math.min(batch.written * PAUSE_PER_ROW_MS, MAX_PAUSE_MS);
    do {
      await sleep(Math.min(pauseMs, INTERVAL_MS), undefined, { signal: stopping }).catch(() => {});
      pauseMs -= INTERVAL_MS;
    } while (pauseMs > 0 && !stopping.aborted && !(await hasDeltaBacklog(db)));
  });
}

async function hasDeltaBacklog(db: Sql): Promise<boolean> {
  const rows = await db.query(
    sql`SELECT 1 FROM rollup_deltas HAVING sum(octet_length(tallies)) > ${MAX_PENDING_BYTES}::int`,
  );
  return rows.length > 0;
}

/** Deltas are deleted in the transaction that aggregates them, so that each counts exactly once. */
async function aggregateBatch(transaction: Sql): Promise<{ written: number; wasFull: boolean }> {
  const [lock] = await transaction.query<{ acquired: boolean }>(
    sql`SELECT pg_try_advisory_xact_lock(${ROLLUP_LOCK}) AS acquired`,
  );
  if (!lock!.acquired) return { written: 0, wasFull: false };
  const batch = await transaction.query<{ delta: RollupDelta }>(sql`
    DELETE FROM rollup_deltas WHERE id = ANY(ARRAY(
      SELECT id FROM (
        SELECT id, sum(octet_length(tallies)) OVER (ORDER BY id) - octet_length(tallies) AS before
        FROM rollup_deltas ORDER BY id LIMIT ${BATCH_ROWS}::int
      ) d WHERE before < ${BATCH_BYTES}::int
    ))
    RETURNING ${ROLLUP_DELTA_JSON} AS delta`);

  const tallies: Tally[] = [];
  let bytes = 0;
  for (const [index, { delta }] of batch.entries()) {
    if (index % 50 === 0) await yieldToEventLoop();
    tallies.push(...talliesOf(delta));
    bytes += delta.tallies.length;
  }
  await countAttemptUsage(transaction, tallies);
  const written = await addToRollups(transaction, tallies);
  return { written, wasFull: batch.length === BATCH_ROWS || bytes >= BATCH_BYTES };
}

export function isExpiredRollup(now: number): Statement {
  const expired = GRAINS.map(
    (grain) =>
      sql`grain = ${grain.name}::rollup_grain AND start < ${new Date(rollupExpiryOf(grain, now))}::timestamptz`,
  );
  return Prisma.join(expired, " OR ");
}

/** Deletes one batch of a deleted tenant's rollups, and subtracts it from the all-tenants total. Null when none remain. */
export async function purgeTenantRollups(transaction: Sql, tenantId: number): Promise<string | null> {
  await transaction.query(sql`SELECT 1 FROM pg_advisory_xact_lock(${ROLLUP_LOCK})`);
  const subtracted = await transaction.query(sql`
    WITH removed AS (
      DELETE FROM tenant_rollups WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM tenant_rollups WHERE tenant_id = ${tenantId}::int LIMIT ${PURGE_BATCH_SIZE}::int
      ))
      RETURNING *
    )
    INSERT INTO tenant_rollups AS r (${TENANT_KEY}, counts)
    SELECT ${ALL_TENANTS_ID}::int, grain, start, (SELECT jsonb_object_agg(key, -value::bigint) FROM jsonb_each(counts))
    FROM removed
    ${addOnConflict(TENANT_KEY)}
    RETURNING 1`);
  if (subtracted.length > 0) return "";
  await transaction.query(sql`
    DELETE FROM tenant_rollups
    WHERE tenant_id = ${ALL_TENANTS_ID}::int AND NOT jsonb_path_exists(counts, '$.* ? (@ > 0)')`);
  return null;
}
