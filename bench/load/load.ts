import { setTimeout as sleep } from "node:timers/promises";
import { clock } from "@/bench/clock";
import type { Receiver } from "@/bench/receiver/receiver";
import type { Sender } from "@/bench/senders/sender";
import type { Publish, Sent } from "./traffic";

const POLL_MS = 20;
/** Publishing is faster than delivering. Unchecked, ten seconds of it would take a slow sender minutes to work off. */
const LEAD_MS = 2000;
const LEAST_LEAD = 2000;
const PATIENCE_MS = 30_000;

/** Publishes during one phase, or its warm-up, and follows how much has arrived. */
export class Load {
  readonly startedAt = clock();
  readonly sent: Sent[] = [];
  owed = 0;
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

  /** As fast as the sender takes them, but never more than two seconds of its work ahead of the receiver. */
  saturate(next: () => Publish, connections: number, seconds: number): Promise<void> {
    return together(connections, async () => {
      while (this.elapsedMs < seconds * 1000) {
        const lead = Math.max(LEAST_LEAD, (this.arrived / this.elapsedMs) * LEAD_MS);
        if (this.sender.queues && this.owed - this.arrived > lead) await this.poll();
        else await this.publish(next());
      }
    });
  }

  /** This many deliveries, however far behind the sender falls. */
  flood(next: () => Publish, connections: number, deliveries: number): Promise<void> {
    return together(connections, async () => {
      while (deliveries > 0) {
        const publish = next();
        deliveries -= publish.deliveries;
        await this.publish(publish);
      }
    });
  }

  /** On a fixed timetable, without waiting for replies, so that a stall shows in every event that it delays. */
  async pace(next: () => Publish, perSecond: number, goesOn: () => boolean): Promise<void> {
    const replies: Promise<void>[] = [];
    for (let dueAt = clock(); goesOn(); dueAt += 1000 / perSecond) {
      if (dueAt > clock()) await sleep(dueAt - clock(), undefined, { signal: this.signal });
      replies.push(this.publish(next()));
      // A failure is raised below.
      replies.at(-1)!.catch(() => {});
    }
    await Promise.all(replies);
  }

  async untilArrived(deliveries: number): Promise<void> {
    while (this.arrived < deliveries) await this.poll();
  }

  private async publish(publish: Publish): Promise<void> {
    this.signal.throwIfAborted();
    const at = clock();
    this.owed += publish.deliveries;
    const ids = await this.sender.publish(publish);
    publish.events.forEach((event, n) => this.sent.push({ id: ids[n]!, event, at }));
  }

  /** One question to the receiver, however many are waiting. */
  private poll(): Promise<void> {
    return (this.polling ??= this.count().finally(() => (this.polling = undefined)));
  }

  private async count(): Promise<void> {
    await sleep(POLL_MS, undefined, { signal: this.signal });
    const arrived = await this.receiver.ask("count");
    if (arrived > this.arrived) this.advancedAt = clock();
    this.arrived = arrived;
    if (clock() - this.advancedAt < PATIENCE_MS) return;
    throw new Error(`Only ${arrived} of ${this.owed} deliveries arrived, and none for ${PATIENCE_MS} ms.`);
  }
}

async function together(count: number, work: () => Promise<void>): Promise<void> {
  await Promise.all(Array.from({ length: count }, work));
}
