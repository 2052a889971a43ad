import { randomUUID } from "node:crypto";
import { RawJson } from "@/lib/contract/raw-json";
import { ApiError, type Client } from "@/sdk";
import { digestOf } from "./digest";
import { now, type PublishedEvent } from "./logs";
import type { PlannedEvent, Stream } from "./traffic";

interface Outbox {
  insert(events: PlannedEvent[], messageIds: string[]): Promise<void>;
}

const RESPONSE_TIMEOUT_MS = 15_000;
const RETRY_TIMEOUT_MS = 120_000;
const RETRY_MS = 250;

/** Publishes as a careful service does: with an idempotency key, retrying until the event is accepted. */
export class Publisher {
  readonly log: PublishedEvent[] = [];
  retries = 0;
  /** Events that a retry found stored already. */
  duplicates = 0;
  /** Error responses other than 503, the only status that an outage should cause. */
  readonly unexpectedErrors: string[] = [];

  constructor(
    private readonly anyWeb: () => Client,
    private readonly wait: (ms: number) => Promise<void>,
  ) {}

  /** Stops early once `shouldStop` returns true. */
  publish(streams: Stream[], shouldStop = () => false): Promise<void> {
    return this.play(streams, (events) => this.send(events), shouldStop);
  }

  /** Commits each request's events to the outbox, in place of calling the API. */
  publishThrough(outbox: Outbox, streams: Stream[]): Promise<void> {
    return this.play(streams, async (events) => {
      const [ids, sentAt] = [events.map(() => randomUUID()), now()];
      await this.withRetries(() => outbox.insert(events, ids));
      const acceptedAt = now();
      events.forEach(({ tenant, key, data }, n) => {
        this.log.push({
          id: ids[n]!,
          tenant,
          key,
          digest: digestOf(data),
          sentAt,
          acceptedAt,
          viaOutbox: true,
        });
      });
    });
  }

  private async play(
    streams: Stream[],
    send: (events: PlannedEvent[]) => Promise<void>,
    shouldStop = () => false,
  ): Promise<void> {
    const startedAt = now();
    await Promise.all(
      streams.map(async (stream) => {
        for (const { dueInMs, events } of stream) {
          const dueAt = startedAt + dueInMs;
          while (now() < dueAt && !shouldStop()) await this.wait(Math.min(dueAt - now(), 250));
          if (shouldStop()) return;
          await send(events);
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
    const receipts = await this.withRetries(async (client) => {
      const options = { signal: AbortSignal.timeout(RESPONSE_TIMEOUT_MS) };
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

  /** Retries a request through an outage. */
  async withRetries<Response>(request: (client: Client) => Promise<Response>): Promise<Response> {
    const deadline = now() + RETRY_TIMEOUT_MS;
    for (;;) {
      try {
        return await request(this.anyWeb());
      } catch (cause) {
        const apiError = cause instanceof ApiError ? cause : undefined;
        if (apiError && apiError.status < 500) throw apiError;
        if (now() > deadline)
          throw new Error(`No request was accepted for ${RETRY_TIMEOUT_MS} ms.`, { cause });
        if (apiError && apiError.status !== 503)
          this.unexpectedErrors.push(`${apiError.status} ${apiError.message}`);
        this.retries++;
        await this.wait(apiError?.retryAfterS ? apiError.retryAfterS * 1000 : RETRY_MS);
      }
    }
  }
}
