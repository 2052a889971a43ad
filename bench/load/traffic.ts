import type { Tenant } from "@/bench/customers";

export const EVENT_TYPE = "order.created";

export interface PlannedEvent {
  tenant: Tenant;
  data: Buffer;
  orderingKey: string | undefined;
}

export interface Sent {
  id: string;
  event: PlannedEvent;
  /** When its request was begun. */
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
}

/** Gives publishes without end, in which tenants, payloads and ordering keys take turns. */
export function publishesOf(
  tenants: Tenant[],
  { payloads, batchSize, orderingKeys }: Traffic,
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
  let turn = 0;
  return () => cycle[turn++ % count]!;
}

function publishOf(events: PlannedEvent[]): Publish {
  const texts = events.map(({ tenant, data, orderingKey }) => {
    const fields = JSON.stringify({ tenant: tenant.name, type: EVENT_TYPE, ordering_key: orderingKey });
    return `${fields.slice(0, -1)},"data":${data.toString()}}`;
  });
  const [path, text] =
    events.length === 1 ? ["/v1/events", texts[0]!] : ["/v1/events/batch", `{"events":[${texts.join()}]}`];
  const deliveries = events.reduce((sum, { tenant }) => sum + tenant.endpoints.length, 0);
  return { path, body: Buffer.from(text), events, deliveries };
}
