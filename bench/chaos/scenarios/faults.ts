import { FAILING_CUSTOMERS, tenantsOf, workingCustomers } from "@/bench/chaos/customers";
import type { Logs } from "@/bench/chaos/logs";
import { guaranteeMeasures, type Measure, type Scenario } from "@/bench/chaos/measures";
import { NEW_HOME } from "@/bench/chaos/receivers";
import { planFaults, spanOf } from "@/bench/chaos/schedule";
import { planTraffic } from "@/bench/chaos/traffic";

const MOST_EVENTS_PER_SECOND = 600;

export const faults: Scenario = {
  title: "Faults under traffic",
  workers: 2,
  async play(stage) {
    const { seed, events, leaseMs } = stage.settings;
    const schedule = planFaults(seed, stage.settings.faults, leaseMs);
    const durationMs = Math.max(spanOf(schedule), (1000 * events) / MOST_EVENTS_PER_SECOND);
    // A backlog of their own makes these run into their limits, whichever lanes the faults happen to stall.
    const customers = [...workingCustomers((1000 * events) / durationMs), ...FAILING_CUSTOMERS].map(
      (plan) => ({
        ...plan,
        paused: plan.behaviour === "slow" || plan.config?.rate_limit !== undefined,
      }),
    );
    const receivers = await stage.addCustomers(customers);

    const resume = async () => {
      await stage.wait(durationMs * 0.25);
      for (const { id, paused } of stage.endpoints) {
        if (paused) await stage.publisher.insist((client) => client.endpoints.resume({ id }));
      }
    };
    const outage = async () => {
      await stage.wait(durationMs * 0.2);
      receivers.setOutage(true);
      await stage.wait(durationMs * 0.25);
      receivers.setOutage(false);
    };
    stage.say(`publishing ${events} events over ${Math.round(durationMs / 1000)} s`);
    const traffic = planTraffic({ seed, tenants: tenantsOf(customers), events, durationMs, batches: 0.1 });
    await Promise.all([
      stage.publisher.publish(traffic),
      stage.injector.inject(schedule),
      resume(),
      outage(),
    ]);

    // Only a receiver's log can show that what waited for the dead one was kept.
    stage.say("moving the dead endpoint to a new URL, and waiting for every backlog");
    const { id, origin } = stage.endpoints.find(({ name }) => name === "dead-1")!;
    await stage.publisher.insist((client) => client.endpoints.update({ id, url: origin + NEW_HOME }));
    await stage.settle();

    const logs = await stage.logs();
    return [
      ...coverage(logs),
      { label: "Publishes, pulls and acks tried again", value: stage.publisher.retries },
      { label: "Events that such a try found stored", value: stage.publisher.duplicates },
      ...guaranteeMeasures(stage, logs),
    ];
  },
};

function coverage({ faults, published, arrivals }: Logs): Measure[] {
  const lastAcceptedAt = published.at(-1)!.acceptedAt;
  const overlapping = faults.filter(({ at }) => faults.some((other) => other.at < at && at < other.endedAt));
  return [
    { label: "Faults injected", value: faults.length },
    { label: "Faults while publishing", value: faults.filter(({ at }) => at < lastAcceptedAt).length },
    { label: "Faults on top of another", value: overlapping.length },
    {
      label: "Events that came with others in a batch",
      value: arrivals.filter(({ batch }) => batch && batch.events > 1).length,
    },
    { label: "Events pulled", value: arrivals.filter(({ leasedUntil }) => leasedUntil).length },
  ];
}
