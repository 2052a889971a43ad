import { several, tenantsOf } from "@/bench/chaos/customers";
import { duration, firstArrivals, guaranteeMeasures, type Scenario } from "@/bench/chaos/measures";
import { percentile } from "@/bench/percentile";
import { groupBy, now } from "@/bench/chaos/logs";
import { planTraffic } from "@/bench/chaos/traffic";

const LIMIT_MS = 20_000;

/** The second worker starts only when the first owns every lane, so that all of them have to move. */
export const takeover: Scenario = {
  title: "A killed worker's lanes move",
  workers: 1,
  async play(environment) {
    const customers = [...several(15, "healthy"), ...several(5, "slow", { behavior: "slow" })];
    await environment.addCustomers(customers);

    let publishUntil = Infinity;
    const kill = async () => {
      await environment.wait(2000);
      await environment.hookhaul.startWorker();
      await environment.wait(1000);
      await environment.injector.killWorker(0);
      publishUntil = now() + 3000;
    };
    const plan = { seed: environment.settings.seed, events: 30_000, durationMs: 300_000, batches: 0 };
    const traffic = planTraffic({ ...plan, tenants: tenantsOf(customers) });
    await Promise.all([environment.publisher.publish(traffic, () => now() > publishUntil), kill()]);
    await environment.settle();

    const logs = await environment.logs();
    const killedAt = logs.faults[0]!.endedAt;
    const arrivalOf = firstArrivals(logs);
    const later = logs.published.filter(({ sentAt }) => sentAt > killedAt);
    const delays = [...groupBy(later, ({ tenant }) => tenant).values()].map(
      (events) => Math.min(...events.map(arrivalOf)) - killedAt,
    );
    return [
      duration("Until the first lane sent again", Math.min(...delays)),
      duration("Until the last lane sent again", percentile(delays, 100), LIMIT_MS),
      ...guaranteeMeasures(environment, logs),
    ];
  },
};
