import { several, tenantsOf } from "@/bench/chaos/customers";
import { now } from "@/bench/chaos/logs";
import { duration, firstArrivals, guaranteeMeasures, type Scenario } from "@/bench/chaos/measures";
import { percentile } from "@/bench/percentile";
import { planTraffic } from "@/bench/chaos/traffic";

const PUBLISH_LIMIT_MS = 250;
const DELIVERY_LIMIT_MS = 5000;

/** With this many endpoints, some lanes are leased when an event arrives and others have been released. */
export const noRedis: Scenario = {
  title: "Redis permanently unavailable",
  workers: 2,
  async play(environment) {
    const customers = several(200, "healthy");
    await environment.addCustomers(customers);

    const kill = async () => {
      await environment.wait(3000);
      environment.logProgress("killing Redis");
      const at = now();
      await environment.servers.redis.kill();
      return at;
    };
    const plan = { seed: environment.settings.seed, events: 1200, durationMs: 18_000, batches: 0 };
    const traffic = planTraffic({ ...plan, tenants: tenantsOf(customers) });
    const [killedAt] = await Promise.all([kill(), environment.publisher.publish(traffic)]);
    await environment.settle();

    const logs = await environment.logs();
    const arrivalOf = firstArrivals(logs);
    const affected = logs.published.filter((event) => arrivalOf(event) > killedAt);
    const responseTimes = affected.map(({ sentAt, acceptedAt }) => acceptedAt - sentAt);
    const receipts = affected.map((event) => arrivalOf(event) - event.sentAt);
    return [
      duration("Publish response, median", percentile(responseTimes, 50)),
      duration("Publish response, p99", percentile(responseTimes, 99), PUBLISH_LIMIT_MS),
      duration("Publish to receipt, median", percentile(receipts, 50)),
      duration("Publish to receipt, longest", percentile(receipts, 100), DELIVERY_LIMIT_MS),
      ...guaranteeMeasures(environment, logs),
    ];
  },
};
