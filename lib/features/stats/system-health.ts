import { createdAt } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { BATCH_WAIT, isUnthrottled } from "./sql/unthrottled-lanes";
import { sql, type Sql } from "@/lib/platform/database/database";
import { service } from "@/lib/features/common/service";
import { SlowQueryCache } from "@/lib/features/common/slow-query-cache";
import { figuresOf, sumCounts } from "./figures";
import { seriesOf } from "./series";
import { TimeBuckets } from "./time-buckets";
import { IS_BACKLOG } from "./endpoint-snapshots";

interface Backlog {
  backlog: number;
  due: number;
  oldest: Date | null;
}

const backlogCache = new SlowQueryCache<Backlog>();

export const getSystemHealth = service(operations.stats.system, async (_input, _caller, context) => {
  const { db, settings } = context;
  const figuresOfLast = async (period: "hour" | "day") =>
    figuresOf(sumCounts(await seriesOf(db, TimeBuckets.ofLast(period, Date.now()), {})));
  const [workers, queues, work, running_tasks, last_hour, last_day] = await Promise.all([
    listWorkers(db),
    context.queues.sizes(),
    backlogCache.get("", () => readBacklog(db, Boolean(settings.endpointDefaults.rate_limit))),
    db.prisma.task.count({ where: { status: "running" } }),
    figuresOfLast("hour"),
    figuresOfLast("day"),
  ]);
  return {
    workers,
    redis_reachable: queues !== null,
    queues: queues ?? [],
    backlog: work.backlog,
    due: work.due,
    oldest_due_at: work.oldest?.toISOString() ?? null,
    running_tasks,
    last_hour,
    last_day,
  };
});

async function listWorkers(db: Sql) {
  type Row = {
    id: string;
    name: string;
    pool: string;
    seen: Date;
    unresponsive: boolean;
    owned: number;
    busy: number;
  };
  const leases = await db.query<Row>(sql`
    SELECT id, worker_name AS name, pool, renewed_at AS seen, expires_at < now() AS unresponsive, busy_lanes AS busy,
      (SELECT count(*)::int FROM lanes WHERE lease_id = leases.id) AS owned
    FROM leases ORDER BY id`);
  return leases.map(({ id, name, pool, seen, unresponsive, owned, busy }) => ({
    id: name,
    pool,
    status: unresponsive ? ("silent" as const) : ("working" as const),
    started_at: createdAt(id),
    seen_at: seen.toISOString(),
    endpoints: owned,
    busy_endpoints: busy,
  }));
}

async function readBacklog(db: Sql, limitedByDefault: boolean): Promise<Backlog> {
  const [work] = await db.query<Backlog>(sql`
    SELECT coalesce(sum(size), 0)::int AS backlog, coalesce(sum(due) FILTER (WHERE unthrottled), 0)::int AS due,
      min(oldest + ${BATCH_WAIT}) FILTER (WHERE unthrottled AND oldest + ${BATCH_WAIT} <= now()) AS oldest
    FROM (
      SELECT endpoint_id, count(*) AS size, count(*) FILTER (WHERE NOT parked AND due_at <= now()) AS due,
        min(due_at) FILTER (WHERE NOT parked AND due_at <= now()) AS oldest
      FROM pending_deliveries WHERE ${IS_BACKLOG} GROUP BY endpoint_id
    ) p
    JOIN endpoints e ON e.id = p.endpoint_id
    JOIN tenants t ON t.id = e.tenant_id
    LEFT JOIN lanes l USING (endpoint_id),
    LATERAL (SELECT ${isUnthrottled(limitedByDefault)} AS unthrottled) f
    WHERE e.deleted_at IS NULL`);
  return work!;
}
