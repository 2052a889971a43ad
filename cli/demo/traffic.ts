import { randomInt } from "node:crypto";
import { RawJson } from "@/lib/contract/raw-json";
import type { Client } from "@/sdk";
import { SAMPLE_EVENT_TYPES, payloadOf, SAMPLE_SOURCE } from "@/lib/features/demo/event-types";
import type { SamplePlan } from "@/lib/features/demo/plan";

const INTERVAL_MS = 1500;

function pickWeighted<Item extends { weight: number }>(items: Item[]): Item {
  let rest = Math.random() * items.reduce((total, { weight }) => total + weight, 0);
  return items.find(({ weight }) => (rest -= weight) < 0) ?? items[0]!;
}

/** Publishes sample events through the API, starting with one per tenant. Returns a stop function. */
export async function startTraffic(api: Client, { tenants, events }: SamplePlan): Promise<() => void> {
  let n = events;
  const publish = (tenant: string, type = pickWeighted(SAMPLE_EVENT_TYPES)) =>
    api.events.publish({
      tenant,
      type: type.name,
      data: new RawJson(payloadOf(type, ++n, randomInt(500, 90_000))),
      source: SAMPLE_SOURCE,
      idempotency_key: `sample_${n}`,
      tags: [SAMPLE_SOURCE, `order_${n}`],
    });
  const payment = SAMPLE_EVENT_TYPES.find(({ name }) => name === "payment.completed");
  await Promise.all(tenants.map(({ id }) => publish(id, payment)));

  // The user may delete a tenant, so each distinct error is printed only once.
  const reported = new Set<string>();
  const timer = setInterval(() => {
    publish(pickWeighted(tenants).id).catch(({ message }: Error) => {
      if (!reported.has(message)) console.error(`A sample event was not published: ${message}`);
      reported.add(message);
    });
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}
