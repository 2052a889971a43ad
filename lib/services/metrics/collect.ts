import type { Engine } from "@/lib/engine/lanes/engine";
import { countedMetrics } from "@/lib/engine/telemetry/meters";
import type { Sql } from "@/lib/infra/database/database";
import { byOutcome, gauge, type Metric } from "@/lib/infra/metrics";
import type { Runtime } from "@/lib/infra/runtime";
import type { Settings } from "@/lib/infra/settings";
import { CostlyReads } from "@/lib/services/stats/costly-reads";
import { backlog, lateTenants, oldestDue, workersAndCanary } from "./installation";
import { refusals } from "./refusals";

/** Well within the 10 seconds that Prometheus gives a scrape. */
const READ_TIMEOUT_MS = 4000;

type Read = (db: Sql, settings: Settings) => Promise<Metric[]>;

export function webMetrics(runtime: Runtime): () => Promise<Metric[]> {
  const collect = collector(runtime, [oldestDue, workersAndCanary, backlog, lateTenants]);
  return async () => [
    {
      name: "hookhaul_api_errors_total",
      help: "Error replies of the API.",
      type: "counter",
      values: byOutcome(refusals),
    },
    ...(await collect()),
  ];
}

/** Workers may be many, so they leave the reads that grow with the backlog to the web process. */
export function workerMetrics(runtime: Runtime, engine: () => Engine | undefined): () => Promise<Metric[]> {
  const collect = collector(runtime, [oldestDue]);
  return async () => [...engineMetrics(engine()), ...(await collect())];
}

function engineMetrics(engine: Engine | undefined): Metric[] {
  if (!engine) return [];
  const lanes = [...engine.heldLanes];
  const inFlight = lanes.reduce((sum, lane) => sum + lane.inFlight, 0);
  return [
    gauge("hookhaul_endpoints_held", "Endpoints that this worker holds.", lanes.length),
    gauge("hookhaul_requests_in_flight", "Requests that this worker has under way.", inFlight),
    gauge(
      "hookhaul_sweep_age_seconds",
      "Time since this worker last finished looking for due work in Postgres.",
      (performance.now() - engine.sweepEndedAt) / 1000,
    ),
  ];
}

/** A read that fails leaves its gauges out, where a 0 would say that all is well. */
function collector({ db, settings, queues, log }: Runtime, reads: Read[]): () => Promise<Metric[]> {
  const own = db.reserve(reads.length, { timeoutMs: READ_TIMEOUT_MS });
  const shared = new CostlyReads<Metric[]>();
  const tryRead = (read: Read, index: number) =>
    shared
      .get(String(index), () => read(own, settings))
      .catch((err: unknown) => {
        log.warn({ err }, "cannot read some metrics");
        return [];
      });
  return async () => [
    ...(await Promise.all(reads.map(tryRead))).flat(),
    ...countedMetrics(),
    gauge(
      "hookhaul_redis_connected",
      "1 while this process is connected to Redis.",
      Number(queues.redis.status === "ready"),
    ),
  ];
}
