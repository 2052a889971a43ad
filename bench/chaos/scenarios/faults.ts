import { FAILING_CUSTOMERS, tenantsOf, workingCustomers } from "@/bench/chaos/customers";
import type { Logs } from "@/bench/chaos/logs";
import { guaranteeMeasures, type Measure, type Scenario } from "@/bench/chaos/measures";
import { Outbox } from "@/bench/chaos/outbox";
import { NEW_PATH } from "@/bench/chaos/receivers";
import { planFaults, spanOf } from "@/bench/chaos/schedule";
import { planTraffic } from "@/bench/chaos/traffic";

const MAX_EVENTS_PER_SECOND = 600;
/** A quarter of the streams. */
const OUTBOX_STREAMS = 8;

export const faults: Scenario = {
  title: "Faults under traffic",
  workers: 2,
  async play(environment) {
    const { seed, events, leaseMs } = environment.settings;
    const schedule = planFaults(seed, environment.settings.faults, leaseMs);
    const durationMs = Math.max(spanOf(schedule), (1000 * events) / MAX_EVENTS_PER_SECOND);
    // A backlog of their own makes these run into their limits, whichever lanes the faults happen to stall.
    const customers = [...workingCustomers((1000 * events) / durationMs), ...FAILING_CUSTOMERS].map(
      (plan) => ({
        ...plan,
        paused: plan.behavior === "slow" || plan.config?.rate_limit !== undefined,
      }),
    );
    const receivers = await environment.addCustomers(customers);
    const outbox = await Outbox.create(environment);

    const resume = async () => {
      await environment.wait(durationMs * 0.25);
      for (const { id, paused } of environment.endpoints) {
        if (paused) await environment.publisher.withRetries((client) => client.endpoints.resume({ id }));
      }
    };
    const outage = async () => {
      await environment.wait(durationMs * 0.2);
      receivers.setOutage(true);
      await environment.wait(durationMs * 0.25);
      receivers.setOutage(false);
    };
    environment.logProgress(`publishing ${events} events over ${Math.round(durationMs / 1000)} s`);
    const traffic = planTraffic({ seed, tenants: tenantsOf(customers), events, durationMs, batches: 0.1 });
    await Promise.all([
      environment.publisher.publishThrough(outbox, traffic.slice(0, OUTBOX_STREAMS)),
      environment.publisher.publish(traffic.slice(OUTBOX_STREAMS)),
      environment.injector.inject(schedule),
      resume(),
      outage(),
    ]);

    // Only a receiver's log can show that the dead endpoint's backlog was kept.
    environment.logProgress("moving the dead endpoint to a new URL, and waiting for every backlog");
    const { id, origin } = environment.endpoints.find(({ name }) => name === "dead-1")!;
    await environment.publisher.withRetries((client) =>
      client.endpoints.update({ id, url: origin + NEW_PATH }),
    );
    await outbox.drain();
    await environment.settle();

    const logs = await environment.logs();
    return [
      ...coverage(logs),
      { label: "Publishes, pulls and acks retried", value: environment.publisher.retries },
      { label: "Events that a retry found already stored", value: environment.publisher.duplicates },
      ...guaranteeMeasures(environment, logs),
    ];
  },
};

function coverage({ faults, published, arrivals }: Logs): Measure[] {
  const lastAcceptedAt = published.at(-1)!.acceptedAt;
  const overlapping = faults.filter(({ at }) => faults.some((other) => other.at < at && at < other.endedAt));
  return [
    { label: "Faults injected", value: faults.length },
    { label: "Faults while publishing", value: faults.filter(({ at }) => at < lastAcceptedAt).length },
    { label: "Faults that overlapped another", value: overlapping.length },
    {
      label: "Events that came with others in a batch",
      value: arrivals.filter(({ batch }) => batch && batch.events > 1).length,
    },
    {
      label: "Events published through the outbox",
      value: published.filter(({ viaOutbox }) => viaOutbox).length,
    },
    { label: "Events pulled", value: arrivals.filter(({ leasedUntil }) => leasedUntil).length },
  ];
}
