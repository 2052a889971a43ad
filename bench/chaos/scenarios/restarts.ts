import { tenantsOf, workingCustomers } from "@/bench/chaos/customers";
import { guaranteeMeasures, type Scenario } from "@/bench/chaos/measures";
import { planTraffic } from "@/bench/chaos/traffic";

const DURATION_MS = 20_000;
const ROUNDS = 2;

/** A clean stop allows no duplicates, so the checker counts every duplicate here as unexplained. */
export const restarts: Scenario = {
  title: "Rolling restarts by SIGTERM",
  workers: 2,
  async play(environment) {
    const { seed } = environment.settings;
    const events = Math.ceil(environment.settings.events / 10);
    const customers = workingCustomers((1000 * events) / DURATION_MS);
    await environment.addCustomers(customers);

    let rolled = false;
    const roll = async () => {
      for (let n = 0; n < 2 * ROUNDS; n++) {
        for (const kind of ["worker SIGTERM", "web SIGTERM"] as const) {
          await environment.injector.inject([{ kind, slot: n % 2, dueInMs: 1000, lastsMs: 0 }]);
        }
      }
      rolled = true;
    };
    // More traffic than should be needed, so that the last restart meets traffic on a slow machine too.
    const plan = { seed, events: 10 * events, durationMs: 10 * DURATION_MS, batches: 0.1 };
    const traffic = planTraffic({ ...plan, tenants: tenantsOf(customers) });
    await Promise.all([environment.publisher.publish(traffic, () => rolled), roll()]);
    await environment.settle();

    const logs = await environment.logs();
    return [
      { label: "Processes restarted", value: logs.faults.length },
      ...guaranteeMeasures(environment, logs),
    ];
  },
};
