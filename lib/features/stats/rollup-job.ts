import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import { ROLLUP_DELTA_JSON, talliesOf, type RollupDelta } from "@/lib/pipeline/rollups/deltas";
import { rollupExpiryOf, GRAINS } from "@/lib/pipeline/rollups/grains";
import { addOnConflict, addToRollups, ALL_TENANTS_ID, ROLLUP_LOCK, TENANT_KEY } from "./rollup-store";
import type { Tally } from "@/lib/pipeline/rollups/tally";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";

const FOLD_MS = 2000;
/** A fold costs by the rows that it writes, not by the traffic in them, so after a wide one the worker rests longer. */
const REST_PER_ROW_MS = 1;
const LONGEST_REST_MS = 30_000;
const PAGE_ROWS = 50_000;
const PAGE_BYTES = 16 * 2 ** 20;
/** Every read of statistics parses the deltas that wait, so this many bytes of them end a rest. */
const MOST_UNFOLDED_BYTES = 2 ** 20;
const PURGE_PAGE = 2000;

/** Folds deltas into the rollups, until `stopping` is aborted. */
export function startRollupJob({ db, log }: Runtime, stopping: AbortSignal): () => Promise<void> {
  return repeat(log, "fold rollups", FOLD_MS, async () => {
    if ((await db.query(sql`SELECT FROM rollup_deltas LIMIT 1`)).length === 0) return;
    let page;
    do page = await db.transaction(foldPage);
    while (page.wasFull && !stopping.aborted);
    let restMs = Math.min(page.written * REST_PER_ROW_MS, LONGEST_REST_MS);
    do {
      await sleep(Math.min(restMs, FOLD_MS), undefined, { signal: stopping }).catch(() => {});
      restMs -= FOLD_MS;
    } while (restMs > 0 && !stopping.aborted && !(await deltasPileUp(db)));
  });
}

async function deltasPileUp(db: Sql): Promise<boolean> {
  const rows = await db.query(
    sql`SELECT 1 FROM rollup_deltas HAVING sum(octet_length(tallies)) > ${MOST_UNFOLDED_BYTES}::int`,
  );
  return rows.length > 0;
}

/** The deltas leave in the transaction that adds them up, so each counts once. */
async function foldPage(transaction: Sql): Promise<{ written: number; wasFull: boolean }> {
  const [lock] = await transaction.query<{ taken: boolean }>(
    sql`SELECT pg_try_advisory_xact_lock(${ROLLUP_LOCK}) AS taken`,
  );
  if (!lock!.taken) return { written: 0, wasFull: false };
  const page = await transaction.query<{ delta: RollupDelta }>(sql`
    DELETE FROM rollup_deltas WHERE id = ANY(ARRAY(
      SELECT id FROM (
        SELECT id, sum(octet_length(tallies)) OVER (ORDER BY id) - octet_length(tallies) AS before
        FROM rollup_deltas ORDER BY id LIMIT ${PAGE_ROWS}::int
      ) d WHERE before < ${PAGE_BYTES}::int
    ))
    RETURNING ${ROLLUP_DELTA_JSON} AS delta`);

  const tallies: Tally[] = [];
  let bytes = 0;
  for (const [index, { delta }] of page.entries()) {
    if (index % 50 === 0) await breathe();
    tallies.push(...talliesOf(delta));
    bytes += delta.tallies.length;
  }
  const written = await addToRollups(transaction, tallies);
  return { written, wasFull: page.length === PAGE_ROWS || bytes >= PAGE_BYTES };
}

export function isExpiredRollup(now: number): Statement {
  const expired = GRAINS.map(
    (grain) =>
      sql`grain = ${grain.name}::rollup_grain AND start < ${new Date(rollupExpiryOf(grain, now))}::timestamptz`,
  );
  return Prisma.join(expired, " OR ");
}

/** Takes a page of a deleted tenant's rollups out of the sum of all tenants, and removes it. Null when none was left. */
export async function purgeTenantRollups(transaction: Sql, tenantId: number): Promise<string | null> {
  await transaction.query(sql`SELECT 1 FROM pg_advisory_xact_lock(${ROLLUP_LOCK})`);
  const lessened = await transaction.query(sql`
    WITH removed AS (
      DELETE FROM tenant_rollups WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM tenant_rollups WHERE tenant_id = ${tenantId}::int LIMIT ${PURGE_PAGE}::int
      ))
      RETURNING *
    )
    INSERT INTO tenant_rollups AS r (${TENANT_KEY}, counts)
    SELECT ${ALL_TENANTS_ID}::int, grain, start, (SELECT jsonb_object_agg(key, -value::bigint) FROM jsonb_each(counts))
    FROM removed
    ${addOnConflict(TENANT_KEY)}
    RETURNING 1`);
  if (lessened.length > 0) return "";
  await transaction.query(sql`
    DELETE FROM tenant_rollups
    WHERE tenant_id = ${ALL_TENANTS_ID}::int AND NOT jsonb_path_exists(counts, '$.* ? (@ > 0)')`);
  return null;
}
