import { several, tenantsOf } from "@/bench/chaos/customers";
import type { ChaosEnvironment } from "@/bench/chaos/environment";
import { now, type Logs } from "@/bench/chaos/logs";
import {
  duration,
  firstArrivals,
  guaranteeMeasures,
  type Measure,
  type Scenario,
} from "@/bench/chaos/measures";
import { planTraffic, type Stream } from "@/bench/chaos/traffic";
import { percentile } from "@/bench/percentile";

const STOP_LIMIT_MS = 2000;
const UNRELATED_LIMIT_MS = 5000;
const HOLD_MS = 10_000;
/** 3,000 tenants for the default of 100,000 events. */
const TENANTS_PER_EVENT = 0.03;
/** The share of the backlog that is sent before each hold, and published on top of it. */
const SENT_BEFORE_HOLD = 0.2;
const PUBLISHERS = 4;
const TYPE = "wrong.amount";

interface HoldPeriod {
  held: number;
  answeredAt: number;
  releasedAt: number;
}

/** Every other event of a tenant has an ordering key. */
function* wrongEvents(tenants: string[], perTenant: number): Stream {
  const events = tenants.flatMap((tenant) =>
    Array.from({ length: perTenant }, (_, n) => ({
      tenant,
      type: TYPE,
      key: n % 2 === 0 ? undefined : "wrong",
      data: `{"n":${n}}`,
    })),
  );
  for (let n = 0; n < events.length; n += 500) yield { dueInMs: 0, events: events.slice(n, n + 500) };
}

const placeHold = ({ api }: ChaosEnvironment) =>
  api.holds.create({ selection: { event_type: "wrong.*" }, reason: "The amounts are wrong." });

/** Places a hold once `count` more requests have arrived, so that the workers are busy sending what it must stop. */
async function holdWhileSending(environment: ChaosEnvironment, count: number): Promise<HoldPeriod> {
  const target = environment.requestsReceived + count;
  const deadline = now() + 60_000;
  while (environment.requestsReceived < target && now() < deadline) await environment.wait(100);
  const { id, held } = await placeHold(environment);
  const answeredAt = now();
  environment.logProgress(`holding ${held} deliveries`);
  await environment.wait(HOLD_MS);
  const releasedAt = now();
  await environment.api.holds.release({ id });
  return { held, answeredAt, releasedAt };
}

/** Returns how many deliveries the release had yet to unpark. */
async function killDuringRelease(environment: ChaosEnvironment): Promise<number> {
  const parked = async () => {
    const [row] = await environment.hookhaul.sql("SELECT count(hold_id)::int FROM pending_deliveries");
    return row!.count as number;
  };
  const [before, deadline] = [await parked(), now() + 5000];
  while ((await parked()) >= before && now() < deadline) await environment.wait(20);
  await environment.injector.killWorker(0);
  return parked();
}

function measuresOf(label: string, period: HoldPeriod, logs: Logs, wrongIds: Set<string>): Measure[] {
  const { held, answeredAt, releasedAt } = period;
  const isDuringHold = (time: number) => answeredAt <= time && time < releasedAt;
  const lastAt = logs.arrivals
    .filter(({ id, at }) => wrongIds.has(id) && isDuringHold(at))
    .reduce((last, { at }) => Math.max(last, at), answeredAt);
  const arrivalOf = firstArrivals(logs);
  const receipts = logs.published
    .filter(({ id, sentAt }) => !wrongIds.has(id) && isDuringHold(sentAt))
    .map((event) => arrivalOf(event) - event.sentAt);
  return [
    { label: `${label}: matching deliveries pending`, value: held },
    duration(
      `${label}: from the hold's response to the last matching request`,
      lastAt - answeredAt,
      STOP_LIMIT_MS,
    ),
    { label: `${label}: unrelated events during the hold`, value: receipts.length },
    duration(`${label}: their publish to receipt, median`, percentile(receipts, 50)),
    duration(`${label}: their publish to receipt, p99`, percentile(receipts, 99), UNRELATED_LIMIT_MS),
  ];
}

/** The rate limit keeps every lane busy, with deliveries claimed and queued, when a hold is placed. */
export const holds: Scenario = {
  title: "A hold on every tenant, and a worker killed during its release",
  workers: 2,
  async play(environment) {
    const { publisher, settings } = environment;
    const config = { rate_limit: { per_second: 1, burst: 1 } };
    const customers = several(Math.ceil(settings.events * TENANTS_PER_EVENT), "held", { config });
    const tenants = tenantsOf(customers);
    await environment.addCustomers(customers);

    const sentBeforeHold = Math.ceil(settings.events * SENT_BEFORE_HOLD);
    // The third share covers what is sent between the count and the hold.
    const perTenant = Math.ceil((settings.events + 3 * sentBeforeHold) / tenants.length);
    environment.logProgress(`building a backlog of ${perTenant * tenants.length} deliveries`);
    const { id } = await placeHold(environment);
    const shares = Array.from({ length: PUBLISHERS }, (_, n) =>
      tenants.filter((_, i) => i % PUBLISHERS === n),
    );
    await publisher.publish(shares.map((share) => wrongEvents(share, perTenant)));
    const wrongIds = new Set(publisher.log.map((event) => event.id));
    await environment.api.holds.release({ id });

    let isOver = false;
    const incident = async () => {
      const withRedis = await holdWhileSending(environment, sentBeforeHold);
      environment.logProgress("killing Redis");
      await environment.servers.redis.kill();
      const withoutRedis = await holdWhileSending(environment, sentBeforeHold);
      isOver = true;
      return { withRedis, withoutRedis, parked: await killDuringRelease(environment) };
    };
    const perSecond = Math.min(tenants.length / 10, 50);
    const plan = {
      seed: settings.seed,
      tenants,
      events: Math.ceil(300 * perSecond),
      durationMs: 300_000,
      batches: 0,
    };
    const [{ withRedis, withoutRedis, parked }] = await Promise.all([
      incident(),
      publisher.publish(planTraffic(plan), () => isOver),
    ]);
    await environment.settle();

    const logs = await environment.logs();
    return [
      { label: "Tenants", value: tenants.length },
      ...measuresOf("With Redis", withRedis, logs, wrongIds),
      ...measuresOf("Without Redis", withoutRedis, logs, wrongIds),
      { label: "Deliveries still to be released when the worker was killed", value: parked },
      ...guaranteeMeasures(environment, logs),
    ];
  },
};
