import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { configForBatch } from "./pack-batches";
import { classifyWithoutLaneState } from "@/lib/pipeline/delivery/retries/classify-attempt";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import type { AttemptOutcome } from "@/lib/pipeline/delivery/sql/record-attempts";
import type { Attempt } from "@/lib/pipeline/delivery/request/send-attempt";
import { batchElementOf, sendBatch } from "@/lib/pipeline/delivery/request/send-batch";
import type { EndpointClient } from "@/lib/pipeline/delivery/request/endpoint-client";
import type { Message } from "@/lib/pipeline/delivery/request/message";

/**
 * Deliveries that share a request. To its lane it is one job, that of its first delivery, which takes one slot and
 * one token and counts once towards the breaker. The others ride along.
 */
export class Batch {
  private messages: Message[] = [];
  private attempts: Attempt[] = [];

  constructor(
    private readonly destination: EndpointClient,
    private members: ClaimedDelivery[],
    /** For a rider that will not be sent with it after all. */
    private readonly putBack: (rider: ClaimedDelivery) => void,
  ) {}

  /** What its outcome is judged by. */
  get config(): DeliveryConfig {
    const { config } = this.destination;
    return this.members.length > 1 ? configForBatch(config) : config;
  }

  /** Gives the first one's message. It ends before any whose payload is gone, or that would make it too large. */
  async load(
    load: (delivery: ClaimedDelivery) => Promise<Message | undefined>,
  ): Promise<Message | undefined> {
    const loaded = await Promise.all(this.members.map(load));
    let bytes = 1;
    for (const message of loaded) {
      if (!message) break;
      bytes += batchElementOf(this.destination, message).length + 1;
      if (this.messages.length > 0 && bytes > this.destination.config.batch!.max_bytes) break;
      this.messages.push(message);
    }
    this.dropMembers(Math.max(this.messages.length, 1));
    return loaded[0];
  }

  dropMembers(from = 1): void {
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
  outcomesOfMembers(first: AttemptOutcome, random: number): AttemptOutcome[] {
    const { config } = this;
    const { nextState } = first.classification;
    const disabled = nextState.status === "dead_lettered" && nextState.reason === "endpoint_disabled";
    return this.members.slice(1).map((delivery, index) => {
      const attempt = this.attempts[index + 1]!;
      const trial = {
        delivery,
        isProbe: false,
        startedAt: first.at - attempt.durationMs,
        response: attempt.response,
        isOwnFailure: first.isOwnFailure,
      };
      const alone = classifyWithoutLaneState(config, trial, first.at, random);
      // The wait after a failure of our own grows with the outage, which only the first one's verdict knows of.
      if (first.isOwnFailure && alone.nextState.status === "pending" && nextState.status === "pending")
        alone.nextState.delayMs = nextState.delayMs;
      const { deliverAt } = this.messages[index + 1]!;
      return {
        ...first,
        delivery,
        attempt,
        classification: disabled ? { ...alone, nextState } : alone,
        state: undefined,
        deliverAt,
      };
    });
  }
}
