import { Random } from "./random";

export interface PlannedEvent {
  tenant: string;
  type: string;
  key: string | undefined;
  /** JSON text. */
  data: string;
}

export interface PlannedRequest {
  /** From the start of the traffic. */
  dueInMs: number;
  events: PlannedEvent[];
}

/** One request at a time. No other stream uses its keys, so the order in which they were published is certain. */
export type Stream = Iterable<PlannedRequest>;

interface TrafficPlan {
  seed: number;
  tenants: string[];
  events: number;
  durationMs: number;
  /** The share of the requests that are batches. */
  batches: number;
}

const STREAMS = 32;
const TYPES = ["order.created", "order.paid", "invoice.sent"];

/** Each of its first members changes if anything on the way parses the JSON and writes it again. */
function payload(serial: string, padding: number): string {
  return `{"z": 1.10, "7": 12345678901234567890,\n"text":"\\u0000\\u00e9 é 🪝", "serial":"${serial}", "pad":"${"x".repeat(padding)}"}`;
}

export function planTraffic(plan: TrafficPlan): Stream[] {
  return Array.from({ length: STREAMS }, (_, n) => stream(plan, n, Math.ceil((plan.events - n) / STREAMS)));
}

function* stream({ seed, tenants, durationMs, batches }: TrafficPlan, n: number, count: number): Stream {
  const random = new Random(seed, `stream ${n}`);
  const address = () => ({
    tenant: random.pick(tenants),
    key: random.pick([undefined, undefined, `a${n}`, `b${n}`]),
  });
  for (let done = 0; done < count;) {
    const size = random.chance(batches) ? Math.min(Math.floor(random.between(2, 40)), count - done) : 1;
    const dueInMs = (durationMs * (done + random.between(0, size))) / count;
    let to = address();
    const events = Array.from({ length: size }, () => {
      // Adjacent events in a batch often share a key, which is the hardest case for order.
      if (random.chance(0.5)) to = address();
      const padding = random.chance(0.001) ? 100_000 : random.between(0, 1500);
      return { ...to, type: random.pick(TYPES), data: payload(`${n}.${done++}`, padding) };
    });
    yield { dueInMs, events };
  }
}

/** Unkeyed events in large batches, as fast as they are accepted. */
export function* flood(tenant: string, count: number): Stream {
  for (let done = 0; done < count;) {
    const events = Array.from({ length: Math.min(500, count - done) }, () => ({
      tenant,
      type: TYPES[0]!,
      key: undefined,
      data: payload(`${done++}`, 750),
    }));
    yield { dueInMs: 0, events };
  }
}
