import { HEALTH_STATES, healthOf, type HealthProblem, type HealthState } from "@/lib/contract/health";
import type { InputOf } from "@/lib/contract/operation";
import type { operations } from "@/lib/contract/operations";
import type { Health } from "@/lib/contract/schemas/stats";
import { errorCountsOf, type Counts } from "@/lib/pipeline/rollups/counts";
import { encodeCursor, decodeCursor } from "@/lib/features/common/paging";
import { attemptCountsOf, figuresOf, ratioOf, sumCounts } from "./figures";
import type { RollupOwnerId } from "./read-rollups";
import type { RecentAttempts } from "./recent-attempts";
import { isoTime } from "./time-buckets";
import { earliest, type EndpointSnapshot } from "./endpoint-snapshots";

type Query = Omit<InputOf<typeof operations.stats.tenants>, "search">;

/** The values by which a tenant or an endpoint is ranked. */
interface HealthSummary<Id extends RollupOwnerId> {
  id: Id;
  state: HealthState;
  problem: HealthProblem | null;
  attempts: number;
  failed: number;
  backlog: number;
  waitingSince: number | null;
  deadLetters: number;
  failingEndpoints: number;
  disabledEndpoints: number;
}

export function healthSummaryOf<Id extends RollupOwnerId>(
  id: Id,
  { inPeriod, inLastDay }: RecentAttempts,
  snapshots: EndpointSnapshot[] = [],
): HealthSummary<Id> {
  const { succeeded, failed } = attemptCountsOf(inPeriod.get(id) ?? {});
  const lastDay = attemptCountsOf(inLastDay.get(id) ?? {});
  const total = (read: (snapshot: EndpointSnapshot) => number | boolean) =>
    snapshots.reduce((sum, snapshot) => sum + Number(read(snapshot)), 0);
  const summary = {
    id,
    attempts: succeeded + failed,
    failed,
    backlog: total(({ backlog }) => backlog),
    waitingSince: snapshots.map(({ waitingSince }) => waitingSince).reduce(earliest, null),
    deadLetters: total(({ deadLetters }) => deadLetters),
    failingEndpoints: total(({ problem }) => problem === "circuit_open" || problem === "no_success"),
    disabledEndpoints: total(({ problem }) => problem === "disabled"),
  };
  const problems = snapshots.map(({ problem }) => problem);
  return { ...summary, ...healthOf(problems, lastDay.succeeded + lastDay.failed + summary.backlog > 0) };
}

type AnySummary = HealthSummary<RollupOwnerId>;

/** Adds ten successes, so that one failure in one attempt does not outrank thousands of failures. */
const smoothedFailureRate = ({ failed, attempts }: AnySummary) => failed / (attempts + 10);

const ORDERS: Record<Query["sort"], (a: AnySummary, b: AnySummary) => number> = {
  worst: (a, b) =>
    HEALTH_STATES.indexOf(a.state) - HEALTH_STATES.indexOf(b.state) ||
    smoothedFailureRate(b) - smoothedFailureRate(a) ||
    b.backlog - a.backlog ||
    b.deadLetters - a.deadLetters ||
    b.attempts - a.attempts,
  traffic: (a, b) => b.attempts - a.attempts,
  backlog: (a, b) => b.backlog - a.backlog,
  dead_letters: (a, b) => b.deadLetters - a.deadLetters,
};

/** `all` must be in a stable order, which breaks ties. */
export function rank<Row extends AnySummary>(all: Row[], query: Query, isWanted: (row: Row) => boolean) {
  const from = Number(decodeCursor(query.cursor, /^\d{1,9}$/) ?? 0);
  const to = from + query.limit;
  const wanted = all.filter((row) => (query.state ?? row.state) === row.state && isWanted(row));
  const states = { failing: 0, degraded: 0, healthy: 0, idle: 0 };
  for (const { state } of all) states[state]++;
  return {
    rows: wanted.sort(ORDERS[query.sort]).slice(from, to),
    allAttempts: all.reduce((sum, { attempts }) => sum + attempts, 0),
    states,
    next_cursor: wanted.length > to ? encodeCursor(to) : null,
  };
}

export function presentHealth(summary: AnySummary, series: Counts[], allAttempts: number): Health {
  const total = sumCounts(series);
  const { attempts, success_rate, latency_ms } = figuresOf(total);
  return {
    state: summary.state,
    problem: summary.problem,
    attempts,
    success_rate,
    latency_ms,
    errors: errorCountsOf(total),
    traffic_share: ratioOf(summary.attempts, allAttempts),
    backlog: summary.backlog,
    backlog_since: summary.waitingSince === null ? null : isoTime(summary.waitingSince),
    dead_letters: summary.deadLetters,
    activity: series.map(attemptCountsOf),
  };
}
