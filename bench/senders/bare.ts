import { Client } from "undici";
import type { Endpoint } from "@/bench/customers";
import { post } from "@/bench/load/post";
import { EVENT_TYPE, type Publish } from "@/bench/load/traffic";
import { newUuid, publicId } from "@/lib/contract/ids";
import { messageOf } from "@/lib/pipeline/delivery/request/message";
import { sign, signingKeyOf, type SigningKey } from "@/lib/pipeline/delivery/signing/signature";
import { BASELINE_CONCURRENCY, type Sender } from "./sender";

interface Request {
  endpoint: number;
  id: string;
  body: Buffer;
  publish: { unsent: number; resolve(): void; reject(error: unknown): void };
}

/** Signs and posts from the load generator's own process, and stores nothing: the machine's limit. */
export class Bare implements Sender {
  readonly queues = false;
  private readonly keys: SigningKey[];
  private readonly clients: Client[];
  private readonly idle: Client[];
  private readonly waiting: Request[] = [];

  constructor(origin: string, endpoints: Endpoint[]) {
    this.keys = endpoints.map(({ secret }) => signingKeyOf(secret));
    this.clients = Array.from({ length: BASELINE_CONCURRENCY }, () => new Client(origin));
    this.idle = [...this.clients];
  }

  async publish({ events, deliveries }: Publish): Promise<string[]> {
    const ids: string[] = [];
    await new Promise<void>((resolve, reject) => {
      const publish = { unsent: deliveries, resolve, reject };
      for (const { tenant, data, orderingKey } of events) {
        const { eventId, body } = messageOf({ id: newUuid(), type: EVENT_TYPE, data, orderingKey });
        const id = publicId("evt", eventId);
        ids.push(id);
        for (const endpoint of tenant.endpoints) this.waiting.push({ endpoint, id, body, publish });
      }
      for (const client of this.idle.splice(-deliveries)) void this.work(client);
    });
    return ids;
  }

  async stop(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.destroy()));
  }

  private async work(client: Client): Promise<void> {
    for (let request; (request = this.waiting.shift());) {
      const { endpoint, id, body, publish } = request;
      const timestamp = String(Math.floor(Date.now() / 1000));
      const headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": sign(this.keys[endpoint]!, id, timestamp, body),
      };
      try {
        await post(client, `/${endpoint}`, headers, body);
        if (--publish.unsent === 0) publish.resolve();
      } catch (error) {
        publish.reject(error);
      }
    }
    this.idle.push(client);
  }
}
