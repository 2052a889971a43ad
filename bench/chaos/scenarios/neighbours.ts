import { several } from "@/bench/chaos/customers";
import { now } from "@/bench/chaos/logs";
import { duration, firstArrivals, noneOf, guaranteeMeasures, type Scenario } from "@/bench/chaos/measures";
import { percentile } from "@/bench/percentile";
import { flood, planTraffic } from "@/bench/chaos/traffic";

const LIMIT_MS = 1000;
const BACKLOG_ENDPOINTS = 4;

/** With the longest timeout and no circuit breaker, so that they hang for as long as the others are watched. */
const HANGING = several(100, "hanging", {
  tenant: "hanging",
  behaviour: "hanging",
  config: { timeout_ms: 60_000, circuit_breaker: false },
});
const BACKLOGGED = several(BACKLOG_ENDPOINTS, "backlogged", {
  tenant: "backlogged",
  paused: true,
  config: { max_concurrency: 50 },
});

export const neighbours: Scenario = {
  title: "A quiet tenant beside a hanging and a flooding one",
  workers: 2,
  async play(stage) {
    const { publisher, settings } = stage;
    const endpointsOf = (name: string) => stage.endpoints.filter(({ tenant }) => tenant === name);
    await stage.addCustomers([...HANGING, ...BACKLOGGED]);
    await stage.addCustomers(several(1, "quiet", { tenant: "quiet" }));

    stage.say(`building a backlog of ${settings.events} deliveries`);
    await publisher.publish([flood("backlogged", Math.ceil(settings.events / BACKLOG_ENDPOINTS))]);
    await publisher.publish([flood("hanging", 50)]);

    stage.say("draining it");
    const startedAt = now();
    let drainedAt = Infinity;
    const drain = async () => {
      await Promise.all(endpointsOf("backlogged").map(({ id }) => stage.api.endpoints.resume({ id })));
      await stage.settle(["backlogged"]);
      drainedAt = now();
    };
    const plan = { seed: settings.seed, tenants: ["quiet"], events: 30_000, durationMs: 600_000, batches: 0 };
    await Promise.all([publisher.publish(planTraffic(plan), () => drainedAt < Infinity), drain()]);
    await stage.settle(["quiet"]);

    const logs = await stage.logs();
    const arrivalOf = firstArrivals(logs);
    const receipts = logs.published
      .filter(({ tenant }) => tenant === "quiet")
      .map((event) => arrivalOf(event) - event.sentAt);
    const hung = logs.arrivals.filter(({ endpoint }) => endpoint.startsWith("hanging"));
    const spared = HANGING.filter(({ name }) => !hung.some(({ endpoint }) => endpoint === name));
    return [
      { label: "Requests left hanging", value: hung.length },
      noneOf(
        "Hanging endpoints that got no request",
        spared.map(({ name }) => name),
      ),
      duration("Backlog drained in", drainedAt - startedAt),
      { label: "The quiet tenant's events meanwhile", value: receipts.length },
      duration("Their publish to receipt, median", percentile(receipts, 50)),
      duration("Their publish to receipt, p99", percentile(receipts, 99), LIMIT_MS),
      ...guaranteeMeasures(stage, {
        ...logs,
        endpoints: [...endpointsOf("backlogged"), ...endpointsOf("quiet")],
      }),
    ];
  },
};
