import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { sql, type Sql, type Statement } from "@/lib/platform/database/database";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";
import { addCounts, type Counts } from "@/lib/pipeline/rollups/counts";
import { rollupExpiryOf, floorTo, GRAINS } from "@/lib/pipeline/rollups/grains";
import type { Tally } from "@/lib/pipeline/rollups/tally";

/** Stands for all tenants together in `tenant_rollups`. */
export const ALL_TENANTS_ID = 0;

/** Held by every writer of rollups, to avoid deadlocks and counting a tenant that is being purged. */
export const ROLLUP_LOCK = advisoryLockKey("rollups");

/** Rows handled before yielding to the event loop, which also sends deliveries. */
const BATCH_SIZE = 2000;

/** Ends an insert into a rollup table named `r`. */
export const addOnConflict = (key: Statement) => sql`
  ON CONFLICT (${key}) DO UPDATE SET counts = r.counts || (
    SELECT jsonb_object_agg(key, value::bigint + coalesce((r.counts -> key)::bigint, 0)) FROM jsonb_each(excluded.counts)
  )`;

export const TENANT_KEY = sql`tenant_id, grain, start`;
const ENDPOINT_KEY = sql`tenant_id, grain, start, endpoint_id, event_type`;

interface Row {
  tenant_id: number;
  endpoint_id: string | undefined;
  event_type: string;
  grain: string;
  start_ms: number;
  counts: Counts;
}

class Rows {
  private readonly byKey = new Map<string, Row>();

  constructor(private readonly grain: string) {}

  add(start_ms: number, counts: Counts, tenant_id: number, endpoint_id?: string, event_type = ""): void {
    const key = `${start_ms} ${endpoint_id ?? tenant_id} ${event_type}`;
    const existing = this.byKey.get(key);
    if (existing) addCounts(existing.counts, counts);
    else
      this.byKey.set(key, {
        tenant_id,
        endpoint_id,
        event_type,
        grain: this.grain,
        start_ms,
        counts: { ...counts },
      });
  }

  async write(db: Sql, table: Statement, key: Statement): Promise<number> {
    const rows = [...this.byKey.values()];
    for (let from = 0; from < rows.length; from += BATCH_SIZE) {
      await db.query(sql`
        INSERT INTO ${table} AS r (${key}, counts) SELECT ${key}, counts
        FROM jsonb_to_recordset(${JSON.stringify(rows.slice(from, from + BATCH_SIZE))}::jsonb)
            AS t(tenant_id int, endpoint_id uuid, event_type text, grain rollup_grain, start_ms float8, counts jsonb),
          to_timestamp(start_ms / 1000) AS start
        ${addOnConflict(key)}`);
    }
    return rows.length;
  }
}

/**
 * Adds tallies to the endpoint's, the tenant's and the all-tenants rollups, in every grain that still covers their
 * time. Returns the number of rows written.
 */
export async function addToRollups(db: Sql, tallies: Tally[]): Promise<number> {
  const deleted = await deletedAmong(db, tallies);
  const live = tallies.filter(
    ({ tenantId, counts }) => !deleted.has(tenantId) && Object.keys(counts).length > 0,
  );
  let written = 0;
  // One grain at a time, to limit memory use with thousands of tenants.
  for (const grain of GRAINS) {
    const [tenants, endpoints] = [new Rows(grain.name), new Rows(grain.name)];
    const expiry = rollupExpiryOf(grain, Date.now());
    for (const [index, { tenantId, endpointId, eventType, startMs, counts }] of live.entries()) {
      if (index % BATCH_SIZE === 0) await yieldToEventLoop();
      const start = floorTo(startMs, grain.ms);
      if (start < expiry) continue;
      endpoints.add(start, counts, tenantId, endpointId, eventType);
      tenants.add(start, counts, tenantId);
      tenants.add(start, counts, ALL_TENANTS_ID);
    }
    written += await tenants.write(db, sql`tenant_rollups`, TENANT_KEY);
    written += await endpoints.write(db, sql`endpoint_rollups`, ENDPOINT_KEY);
  }
  return written;
}

async function deletedAmong(db: Sql, tallies: Tally[]): Promise<Set<number>> {
  const ids = new Set(tallies.map(({ tenantId }) => tenantId));
  const live = await db.query<{ id: number }>(
    sql`SELECT id FROM tenants WHERE id = ANY(${[...ids]}::int[]) AND external_id IS NOT NULL`,
  );
  for (const { id } of live) ids.delete(id);
  return ids;
}
