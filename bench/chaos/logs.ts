/** Epoch milliseconds with a fraction, which never run backwards within a process. */
export const now = () => performance.timeOrigin + performance.now();

/** A line of the publisher's log, written once Hookhaul has accepted the event. A key's lines are in publishing order. */
export interface PublishedEvent {
  id: string;
  tenant: string;
  key: string | undefined;
  digest: string;
  /** When the first try was sent. */
  sentAt: number;
  acceptedAt: number;
  /** The event was committed to the outbox, and `id` is its row's. */
  viaOutbox?: true;
}

/** A line of a receiver's log. A batch has a line for each of its events. */
export interface Arrival {
  endpoint: string;
  id: string;
  digest: string;
  signed: boolean;
  /** From `webhook-timestamp`: the start of the second in which a worker began the request. */
  stampedAt: number;
  at: number;
  /** Just before the response was sent, or when the connection closed without a response. */
  endedAt: number;
  /** The receiver accepted the event, whether or not the sender got the response. */
  accepted: boolean;
  batch?: { serial: number; position: number; events: number; bytes: number };
  /** For a pulled event, the earliest that its lease can have ended. */
  leasedUntil?: number;
}

export const FAULT_KINDS = [
  "worker SIGKILL",
  "worker SIGTERM",
  "worker SIGSTOP",
  "web SIGKILL",
  "Redis flushed",
  "Redis frozen",
  "Redis killed",
  "Postgres crashed",
  "Postgres frozen",
  "Postgres connections cut",
] as const;

export type FaultKind = (typeof FAULT_KINDS)[number] | "web SIGTERM";

export interface Fault {
  kind: FaultKind;
  at: number;
  /** When the target, or its replacement, was running again. */
  endedAt: number;
}

/** An endpoint's limits. The endpoint gets every event of its tenant. */
export interface EndpointGuarantees {
  name: string;
  tenant: string;
  concurrency: number;
  rate?: { per_second: number; burst: number };
  batch?: { max_events: number; max_bytes: number } | null;
}

export interface Logs {
  endpoints: EndpointGuarantees[];
  published: PublishedEvent[];
  arrivals: Arrival[];
  faults: Fault[];
}

/** A line for each request that a worker made. */
export const requestsIn = (arrivals: Arrival[]) =>
  arrivals.filter(({ batch, leasedUntil }) => !batch?.position && leasedUntil === undefined);

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(item);
  }
  return groups;
}
