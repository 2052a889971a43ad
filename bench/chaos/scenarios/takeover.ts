import { several, tenantsOf } from "@/bench/chaos/customers";
import { duration, firstArrivals, guaranteeMeasures, type Scenario } from "@/bench/chaos/measures";
import { percentile } from "@/bench/percentile";
import { groupBy, now } from "@/bench/chaos/logs";
import { planTraffic } from "@/bench/chaos/traffic";

const LIMIT_MS = 20_000;

/** The second worker starts only when the first holds every lane, so that all of them have to move. */
export const takeover: Scenario = {
  title: "A killed worker's lanes move",
  workers: 1,
  async play(stage) {
    const customers = [...several(15, "healthy"), ...several(5, "slow", { behaviour: "slow" })];
    await stage.addCustomers(customers);

    let publishUntil = Infinity;
    const kill = async () => {
      await stage.wait(2000);
      await stage.hookhaul.startWorker();
      await stage.wait(1000);
      await stage.injector.killWorker(0);
      publishUntil = now() + 3000;
    };
    const plan = { seed: stage.settings.seed, events: 30_000, durationMs: 300_000, batches: 0 };
    const traffic = planTraffic({ ...plan, tenants: tenantsOf(customers) });
    await Promise.all([stage.publisher.publish(traffic, () => now() > publishUntil), kill()]);
    await stage.settle();

    const logs = await stage.logs();
    const killedAt = logs.faults[0]!.endedAt;
    const arrivalOf = firstArrivals(logs);
    const later = logs.published.filter(({ sentAt }) => sentAt > killedAt);
    const silences = [...groupBy(later, ({ tenant }) => tenant).values()].map(
      (events) => Math.min(...events.map(arrivalOf)) - killedAt,
    );
    return [
      duration("Until the first lane sent again", Math.min(...silences)),
      duration("Until the last lane sent again", percentile(silences, 100), LIMIT_MS),
      ...guaranteeMeasures(stage, logs),
    ];
  },
};
