import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { configForSeveral } from "@/lib/engine/policy/batching";
import { judgeAlone } from "@/lib/engine/policy/judge";
import type { Claimed } from "@/lib/engine/sql/claim";
import type { Outcome } from "@/lib/engine/sql/record";
import type { Attempt } from "@/lib/engine/webhook/attempt";
import { elementOf, sendBatch } from "@/lib/engine/webhook/batch-request";
import type { Destination } from "@/lib/engine/webhook/destination";
import type { Message } from "@/lib/engine/webhook/message";

/**
 * Deliveries that share a request. To its lane it is one job, that of its first delivery, which takes one slot and
 * one token and counts once towards the breaker. The others ride along.
 */
export class Batch {
  private messages: Message[] = [];
  private attempts: Attempt[] = [];

  constructor(
    private readonly destination: Destination,
    private members: Claimed[],
    /** For a rider that will not be sent with it after all. */
    private readonly putBack: (rider: Claimed) => void,
  ) {}

  /** What its outcome is judged by. */
  get config(): DeliveryConfig {
    const { config } = this.destination;
    return this.members.length > 1 ? configForSeveral(config) : config;
  }

  /** Gives the first one's message. It ends before any whose payload is gone, or that would make it too large. */
  async load(load: (delivery: Claimed) => Promise<Message | undefined>): Promise<Message | undefined> {
    const loaded = await Promise.all(this.members.map(load));
    let bytes = 1;
    for (const message of loaded) {
      if (!message) break;
      bytes += elementOf(this.destination, message).length + 1;
      if (this.messages.length > 0 && bytes > this.destination.config.batch!.max_bytes) break;
      this.messages.push(message);
    }
    this.dropRiders(Math.max(this.messages.length, 1));
    return loaded[0];
  }

  dropRiders(from = 1): void {
    for (const rider of this.members.splice(from)) this.putBack(rider);
  }

  /** Gives the first one's attempt. */
  async send(mayResend: () => boolean): Promise<Attempt> {
    const items = this.members.map(({ deliveryId, attempts }, index) => ({
      message: this.messages[index]!,
      deliveryId,
      number: attempts + 1,
    }));
    this.attempts = await sendBatch(this.destination, items, mayResend);
    return this.attempts[0]!;
  }

  get sent(): { message: Message; attempt: Attempt }[] {
    return this.attempts.map((attempt, index) => ({ message: this.messages[index]!, attempt }));
  }

  /** Each rider has its own fate. With the first one's `random`, their retries fall due together. */
  outcomesOfRiders(first: Outcome, random: number): Outcome[] {
    const { config } = this;
    const { fate } = first.verdict;
    const disabled = fate.status === "dead_lettered" && fate.reason === "endpoint_disabled";
    return this.members.slice(1).map((delivery, index) => {
      const attempt = this.attempts[index + 1]!;
      const trial = {
        delivery,
        isProbe: false,
        startedAt: first.at - attempt.durationMs,
        reply: attempt.reply,
        isOwnFailure: first.isOwnFailure,
      };
      const alone = judgeAlone(config, trial, first.at, random);
      // The wait after a failure of our own grows with the outage, which only the first one's verdict knows of.
      if (first.isOwnFailure && alone.fate.status === "pending" && fate.status === "pending")
        alone.fate.delayMs = fate.delayMs;
      const { deliverAt } = this.messages[index + 1]!;
      return {
        ...first,
        delivery,
        attempt,
        verdict: disabled ? { ...alone, fate } : alone,
        state: undefined,
        deliverAt,
      };
    });
  }
}
