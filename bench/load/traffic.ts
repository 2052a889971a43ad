import { randomUUID } from "node:crypto";
import type { Tenant } from "@/bench/customers";

export const EVENT_TYPE = "order.created";

export interface PlannedEvent {
  tenant: Tenant;
  data: Buffer;
  orderingKey: string | undefined;
  idempotencyKey?: string;
}

export interface Sent {
  id: string;
  event: PlannedEvent;
  /** When the publish request started. */
  at: number;
}

/** A publish, built beforehand so that the load generator only has to write it. */
export interface Publish {
  path: string;
  body: Buffer;
  events: PlannedEvent[];
  deliveries: number;
}

export interface Traffic {
  payloads: Buffer[];
  /** 1 is a single publish. */
  batchSize: number;
  orderingKeys?: number;
  /** Gives each event an idempotency key of its own, so no publish can be built beforehand. */
  idempotencyKeys?: true;
}

/** Returns an endless source of publishes that cycles through the tenants, payloads and ordering keys. */
export function publishesOf(
  tenants: Tenant[],
  { payloads, batchSize, orderingKeys, idempotencyKeys }: Traffic,
): () => Publish {
  const count = Math.ceil(Math.max(tenants.length, payloads.length, orderingKeys ?? 0) / batchSize);
  const eventAt = (n: number): PlannedEvent => ({
    tenant: tenants[n % tenants.length]!,
    data: payloads[n % payloads.length]!,
    orderingKey: orderingKeys ? `order-${n % orderingKeys}` : undefined,
  });
  const cycle = Array.from({ length: count }, (_, batch) =>
    publishOf(Array.from({ length: batchSize }, (_, n) => eventAt(batch * batchSize + n))),
  );
  let nextIndex = 0;
  const next = () => cycle[nextIndex++ % count]!;
  if (!idempotencyKeys) return next;
  return () => publishOf(next().events.map((event) => ({ ...event, idempotencyKey: randomUUID() })));
}

export function jsonOf({ tenant, data, orderingKey, idempotencyKey }: PlannedEvent): string {
  const fields = JSON.stringify({
    tenant: tenant.name,
    type: EVENT_TYPE,
    ordering_key: orderingKey,
    idempotency_key: idempotencyKey,
  });
  return `${fields.slice(0, -1)},"data":${data.toString()}}`;
}

function publishOf(events: PlannedEvent[]): Publish {
  const texts = events.map(jsonOf);
  const [path, text] =
    events.length === 1 ? ["/v1/events", texts[0]!] : ["/v1/events/batch", `{"events":[${texts.join()}]}`];
  const deliveries = events.reduce((sum, { tenant }) => sum + tenant.endpoints.length, 0);
  return { path, body: Buffer.from(text), events, deliveries };
}
