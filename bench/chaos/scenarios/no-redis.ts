import { several, tenantsOf } from "@/bench/chaos/customers";
import { now } from "@/bench/chaos/logs";
import { duration, firstArrivals, guaranteeMeasures, type Scenario } from "@/bench/chaos/measures";
import { percentile } from "@/bench/percentile";
import { planTraffic } from "@/bench/chaos/traffic";

const AT_ONCE_MS = 250;
const DELIVERY_LIMIT_MS = 5000;

/** With this many endpoints, some lanes are held when an event comes and others have been let go. */
export const noRedis: Scenario = {
  title: "Redis gone for good",
  workers: 2,
  async play(stage) {
    const customers = several(200, "healthy");
    await stage.addCustomers(customers);

    const kill = async () => {
      await stage.wait(3000);
      stage.say("killing Redis");
      const at = now();
      await stage.servers.redis.kill();
      return at;
    };
    const plan = { seed: stage.settings.seed, events: 1200, durationMs: 18_000, batches: 0 };
    const traffic = planTraffic({ ...plan, tenants: tenantsOf(customers) });
    const [killedAt] = await Promise.all([kill(), stage.publisher.publish(traffic)]);
    await stage.settle();

    const logs = await stage.logs();
    const arrivalOf = firstArrivals(logs);
    const affected = logs.published.filter((event) => arrivalOf(event) > killedAt);
    const answers = affected.map(({ sentAt, acceptedAt }) => acceptedAt - sentAt);
    const receipts = affected.map((event) => arrivalOf(event) - event.sentAt);
    return [
      duration("Publish answered, median", percentile(answers, 50)),
      duration("Publish answered, p99", percentile(answers, 99), AT_ONCE_MS),
      duration("Publish to receipt, median", percentile(receipts, 50)),
      duration("Publish to receipt, longest", percentile(receipts, 100), DELIVERY_LIMIT_MS),
      ...guaranteeMeasures(stage, logs),
    ];
  },
};
