import { randomInt } from "node:crypto";
import { RawJson } from "@/lib/contract/raw-json";
import type { Client } from "@/sdk";
import { SAMPLE_EVENT_TYPES, payloadOf, SAMPLE_SOURCE } from "@/lib/features/demo/event-types";
import type { SampleOutbox } from "@/lib/features/demo/outbox";
import type { SamplePlan } from "@/lib/features/demo/plan";

const INTERVAL_MS = 1500;
/** Gives the source a rejected message to show. */
const UNKNOWN_TENANT = "new-customer";

function pickWeighted<Item extends { weight: number }>(items: Item[]): Item {
  let rest = Math.random() * items.reduce((total, { weight }) => total + weight, 0);
  return items.find(({ weight }) => (rest -= weight) < 0) ?? items[0]!;
}

/**
 * Publishes sample events, starting with one per tenant: orders through the outbox, and the rest through the API.
 * Returns a stop function.
 */
export async function startTraffic(
  api: Client,
  outbox: SampleOutbox,
  { tenants, events }: SamplePlan,
): Promise<() => void> {
  let n = events;
  function publish(tenant: string, type = pickWeighted(SAMPLE_EVENT_TYPES)) {
    const data = payloadOf(type, ++n, randomInt(500, 90_000));
    const event = { tenant, type: type.name, source: SAMPLE_SOURCE, tags: [SAMPLE_SOURCE, `order_${n}`] };
    if (type.name.startsWith("order.")) return outbox.insert({ ...event, data });
    return api.events.publish({ ...event, data: new RawJson(data), idempotency_key: `sample_${n}` });
  }
  await api.sources.put({ name: "sample-shop", kind: "postgres", url: outbox.url });
  const order = SAMPLE_EVENT_TYPES.find(({ name }) => name === "order.created");
  await Promise.all([tenants[0]!.id, UNKNOWN_TENANT].map((id) => publish(id, order)));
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
  return () => {
    clearInterval(timer);
    void outbox.close();
  };
}
