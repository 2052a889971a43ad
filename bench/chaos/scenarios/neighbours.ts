import { several } from "@/bench/chaos/customers";
import { now } from "@/bench/chaos/logs";
import { duration, firstArrivals, noneOf, guaranteeMeasures, type Scenario } from "@/bench/chaos/measures";
import { percentile } from "@/bench/percentile";
import { flood, planTraffic } from "@/bench/chaos/traffic";

const LIMIT_MS = 1000;
const BACKLOG_ENDPOINTS = 4;

/** With the longest timeout and no circuit breaker, so that they hang for as long as the quiet tenant is measured. */
const HANGING = several(100, "hanging", {
  tenant: "hanging",
  behavior: "hanging",
  config: { timeout_ms: 60_000, circuit_breaker: false },
});
const BACKLOGGED = several(BACKLOG_ENDPOINTS, "backlogged", {
  tenant: "backlogged",
  paused: true,
  config: { max_concurrency: 50 },
});

export const neighbours: Scenario = {
  title: "A quiet tenant beside a hanging tenant and a backlogged tenant",
  workers: 2,
  async play(environment) {
    const { publisher, settings } = environment;
    const endpointsOf = (name: string) => environment.endpoints.filter(({ tenant }) => tenant === name);
    await environment.addCustomers([...HANGING, ...BACKLOGGED]);
    await environment.addCustomers(several(1, "quiet", { tenant: "quiet" }));

    environment.logProgress(`building a backlog of ${settings.events} deliveries`);
    await publisher.publish([flood("backlogged", Math.ceil(settings.events / BACKLOG_ENDPOINTS))]);
    await publisher.publish([flood("hanging", 50)]);

    environment.logProgress("draining the backlog");
    const startedAt = now();
    let drainedAt = Infinity;
    const drain = async () => {
      await Promise.all(endpointsOf("backlogged").map(({ id }) => environment.api.endpoints.resume({ id })));
      await environment.settle(["backlogged"]);
      drainedAt = now();
    };
    const plan = { seed: settings.seed, tenants: ["quiet"], events: 30_000, durationMs: 600_000, batches: 0 };
    await Promise.all([publisher.publish(planTraffic(plan), () => drainedAt < Infinity), drain()]);
    await environment.settle(["quiet"]);

    const logs = await environment.logs();
    const arrivalOf = firstArrivals(logs);
    const receipts = logs.published
      .filter(({ tenant }) => tenant === "quiet")
      .map((event) => arrivalOf(event) - event.sentAt);
    const hung = logs.arrivals.filter(({ endpoint }) => endpoint.startsWith("hanging"));
    const unreached = HANGING.filter(({ name }) => !hung.some(({ endpoint }) => endpoint === name));
    return [
      { label: "Requests left hanging", value: hung.length },
      noneOf(
        "Hanging endpoints that got no request",
        unreached.map(({ name }) => name),
      ),
      duration("Backlog drained in", drainedAt - startedAt),
      { label: "The quiet tenant's events meanwhile", value: receipts.length },
      duration("Their publish to receipt, median", percentile(receipts, 50)),
      duration("Their publish to receipt, p99", percentile(receipts, 99), LIMIT_MS),
      ...guaranteeMeasures(environment, {
        ...logs,
        endpoints: [...endpointsOf("backlogged"), ...endpointsOf("quiet")],
      }),
    ];
  },
};
