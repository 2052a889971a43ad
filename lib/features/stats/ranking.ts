import type { InputOf } from "@/lib/contract/operation";
import type { operations } from "@/lib/contract/operations";
import { HEALTH_STATES, type Health, type HealthState } from "@/lib/contract/schemas/stats";
import { errorCountsOf, type Counts } from "@/lib/pipeline/rollups/counts";
import { encodeCursor, decodeCursor } from "@/lib/features/common/paging";
import { attemptCountsOf, figuresOf, ratioOf, sumCounts } from "./figures";
import type { RollupOwnerId } from "./read-rollups";
import { isoTime } from "./time-buckets";
import { earliest, type EndpointSnapshot } from "./endpoint-snapshots";

type Query = Omit<InputOf<typeof operations.stats.tenants>, "search">;

const FAILING_SHARE = 0.5;
const DEGRADED_SHARE = 0.05;
const OLD_BACKLOG_MS = 5 * 60_000;

/** A tenant or an endpoint, with what decides its place in a list. */
interface Vitals<Id extends RollupOwnerId> {
  id: Id;
  state: HealthState;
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
  counts: Counts = {},
  standings: EndpointSnapshot[] = [],
): Vitals<Id> {
  const { succeeded, failed } = attemptCountsOf(counts);
  const total = (read: (standing: EndpointSnapshot) => number | boolean) =>
    standings.reduce((sum, standing) => sum + Number(read(standing)), 0);
  const vitals = {
    id,
    attempts: succeeded + failed,
    failed,
    backlog: total(({ backlog }) => backlog),
    waitingSince: standings.map(({ waitingSince }) => waitingSince).reduce(earliest, null),
    deadLetters: total(({ deadLetters }) => deadLetters),
    failingEndpoints: total(({ failing }) => failing),
    disabledEndpoints: total(({ disabled }) => disabled),
  };
  return { ...vitals, state: stateOf(vitals) };
}

function stateOf(vitals: Omit<Vitals<RollupOwnerId>, "state">): HealthState {
  const failedShare = ratioOf(vitals.failed, vitals.attempts) ?? 0;
  if (failedShare >= FAILING_SHARE || vitals.failingEndpoints > 0) return "failing";
  const hasOldBacklog = (vitals.waitingSince ?? Infinity) < Date.now() - OLD_BACKLOG_MS;
  if (failedShare > DEGRADED_SHARE || hasOldBacklog || vitals.disabledEndpoints > 0) return "degraded";
  return vitals.attempts > 0 || vitals.backlog > 0 ? "healthy" : "idle";
}

type Any = Vitals<RollupOwnerId>;

/** As if each had ten more successes, so that one failure out of one does not outrank thousands. */
const hurtOf = ({ failed, attempts }: Any) => failed / (attempts + 10);

const ORDERS: Record<Query["sort"], (a: Any, b: Any) => number> = {
  worst: (a, b) =>
    HEALTH_STATES.indexOf(a.state) - HEALTH_STATES.indexOf(b.state) ||
    hurtOf(b) - hurtOf(a) ||
    b.backlog - a.backlog ||
    b.deadLetters - a.deadLetters ||
    b.attempts - a.attempts,
  traffic: (a, b) => b.attempts - a.attempts,
  backlog: (a, b) => b.backlog - a.backlog,
  dead_letters: (a, b) => b.deadLetters - a.deadLetters,
};

/** Picks a page out of `all`, which come in a fixed order that settles ties. */
export function rank<Row extends Any>(all: Row[], query: Query, isWanted: (row: Row) => boolean) {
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

export function presentHealth(vitals: Any, series: Counts[], allAttempts: number): Health {
  const total = sumCounts(series);
  const { attempts, success_rate, latency_ms } = figuresOf(total);
  return {
    state: vitals.state,
    attempts,
    success_rate,
    latency_ms,
    errors: errorCountsOf(total),
    traffic_share: ratioOf(vitals.attempts, allAttempts),
    backlog: vitals.backlog,
    backlog_since: vitals.waitingSince === null ? null : isoTime(vitals.waitingSince),
    dead_letters: vitals.deadLetters,
    activity: series.map(attemptCountsOf),
  };
}
