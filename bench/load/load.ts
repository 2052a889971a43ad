import { setTimeout as sleep } from "node:timers/promises";
import { clock } from "@/bench/clock";
import type { Receiver } from "@/bench/receiver/receiver";
import type { Sender } from "@/bench/senders/sender";
import type { Publish, Sent } from "./traffic";

const POLL_MS = 20;
/** Publishing is faster than delivering. Without a bound, ten seconds of publishing would take a slow sender minutes to deliver. */
const LEAD_MS = 2000;
const MIN_LEAD = 2000;
const TIMEOUT_MS = 30_000;

/** Publishes during one phase, or its warm-up, and tracks how many deliveries have arrived. */
export class Load {
  readonly startedAt = clock();
  readonly sent: Sent[] = [];
  expected = 0;
  arrived = 0;
  private polling: Promise<void> | undefined;
  private advancedAt = this.startedAt;

  constructor(
    private readonly sender: Sender,
    private readonly receiver: Receiver,
    private readonly signal: AbortSignal,
  ) {}

  get elapsedMs(): number {
    return clock() - this.startedAt;
  }

  /** Publishes as fast as the sender accepts, but never more than two seconds of its work ahead of the receiver. */
  saturate(next: () => Publish, connections: number, seconds: number): Promise<void> {
    return concurrently(connections, async () => {
      while (this.elapsedMs < seconds * 1000) {
        const lead = Math.max(MIN_LEAD, (this.arrived / this.elapsedMs) * LEAD_MS);
        if (this.sender.queues && this.expected - this.arrived > lead) await this.poll();
        else await this.publish(next());
      }
    });
  }

  /** Publishes this many deliveries, whatever the backlog. */
  flood(next: () => Publish, connections: number, deliveries: number): Promise<void> {
    return concurrently(connections, async () => {
      while (deliveries > 0) {
        const publish = next();
        deliveries -= publish.deliveries;
        await this.publish(publish);
      }
    });
  }

  /** Publishes on a fixed schedule without waiting for responses, so that a stall shows in every event that it delays. */
  async pace(next: () => Publish, perSecond: number, shouldContinue: () => boolean): Promise<void> {
    const responses: Promise<void>[] = [];
    for (let dueAt = clock(); shouldContinue(); dueAt += 1000 / perSecond) {
      if (dueAt > clock()) await sleep(dueAt - clock(), undefined, { signal: this.signal });
      responses.push(this.publish(next()));
      // `Promise.all` below throws the error.
      responses.at(-1)!.catch(() => {});
    }
    await Promise.all(responses);
  }

  async untilArrived(deliveries: number): Promise<void> {
    while (this.arrived < deliveries) await this.poll();
  }

  private async publish(publish: Publish): Promise<void> {
    this.signal.throwIfAborted();
    const at = clock();
    this.expected += publish.deliveries;
    const ids = await this.sender.publish(publish);
    publish.events.forEach((event, n) => this.sent.push({ id: ids[n]!, event, at }));
  }

  /** Concurrent callers share one request to the receiver. */
  private poll(): Promise<void> {
    return (this.polling ??= this.count().finally(() => (this.polling = undefined)));
  }

  private async count(): Promise<void> {
    await sleep(POLL_MS, undefined, { signal: this.signal });
    const arrived = await this.receiver.call("count");
    if (arrived > this.arrived) this.advancedAt = clock();
    this.arrived = arrived;
    if (clock() - this.advancedAt < TIMEOUT_MS) return;
    throw new Error(`Only ${arrived} of ${this.expected} deliveries arrived, and none for ${TIMEOUT_MS} ms.`);
  }
}

async function concurrently(count: number, work: () => Promise<void>): Promise<void> {
  await Promise.all(Array.from({ length: count }, work));
}
