import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { RawJson } from "@/lib/contract/raw-json";
import { ApiError, type Client } from "@/sdk";
import { digestOf } from "./digest";
import { now, type PublishedEvent } from "./logs";
import type { PlannedEvent, Stream } from "./traffic";

const ANSWER_LIMIT_MS = 15_000;
const GIVE_UP_MS = 120_000;
const RETRY_MS = 250;

/** Publishes as a careful service does: with an idempotency key, and again until it hears that the event is stored. */
export class Publisher {
  readonly log: PublishedEvent[] = [];
  retries = 0;
  /** Events that a retry found stored already. */
  duplicates = 0;
  /** Error replies other than 503, the only one that an outage calls for. */
  readonly wrongAnswers: string[] = [];

  constructor(
    private readonly anyWeb: () => Client,
    private readonly signal: AbortSignal,
  ) {}

  /** Ends early once `enough` says so. */
  async publish(streams: Stream[], enough = () => false): Promise<void> {
    const startedAt = now();
    await Promise.all(
      streams.map(async (stream) => {
        for (const { dueInMs, events } of stream) {
          const dueAt = startedAt + dueInMs;
          while (now() < dueAt && !enough()) await this.wait(Math.min(dueAt - now(), 250));
          if (enough()) return;
          await this.send(events);
        }
      }),
    );
  }

  private async send(planned: PlannedEvent[]): Promise<void> {
    const events = planned.map(({ tenant, type, key, data }) => ({
      tenant,
      type,
      ordering_key: key,
      idempotency_key: randomUUID(),
      data: new RawJson(data),
    }));
    const sentAt = now();
    const receipts = await this.insist(async (client) => {
      const options = { signal: AbortSignal.timeout(ANSWER_LIMIT_MS) };
      if (events.length === 1) return [await client.events.publish(events[0]!, options)];
      return (await client.events.publishBatch({ events }, options)).data;
    });
    const acceptedAt = now();
    planned.forEach(({ tenant, key, data }, n) => {
      const { id, status } = receipts[n]!;
      if (status === "duplicate") this.duplicates++;
      this.log.push({ id, tenant, key, digest: digestOf(data), sentAt, acceptedAt });
    });
  }

  /** Repeats a request through an outage. */
  async insist<Reply>(request: (client: Client) => Promise<Reply>): Promise<Reply> {
    const deadline = now() + GIVE_UP_MS;
    for (;;) {
      try {
        return await request(this.anyWeb());
      } catch (cause) {
        const refusal = cause instanceof ApiError ? cause : undefined;
        if (refusal && refusal.status < 500) throw refusal;
        if (now() > deadline) throw new Error(`No request was accepted for ${GIVE_UP_MS} ms.`, { cause });
        if (refusal && refusal.status !== 503) this.wrongAnswers.push(`${refusal.status} ${refusal.message}`);
        this.retries++;
        await this.wait(refusal?.retryAfterS ? refusal.retryAfterS * 1000 : RETRY_MS);
      }
    }
  }

  private wait(ms: number): Promise<void> {
    return sleep(Math.max(ms, 0), undefined, { signal: this.signal });
  }
}
