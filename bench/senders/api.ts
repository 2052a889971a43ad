import { Pool } from "undici";
import { post } from "@/bench/load/post";
import type { Publish } from "@/bench/load/traffic";
import type { Receipt } from "@/lib/contract/schemas/new-event";
import type { Sender } from "./sender";

/** Publishes over HTTP, to Hookhaul or to the plain design. */
export class Api implements Sender {
  readonly queues = true;
  private readonly pool: Pool;
  private readonly headers: Record<string, string>;

  constructor(url: string, key: string) {
    this.pool = new Pool(url);
    this.headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  }

  async publish({ path, body }: Publish): Promise<string[]> {
    const text = Buffer.concat(await post(this.pool, path, this.headers, body)).toString();
    const response = JSON.parse(text) as Receipt | { data: Receipt[] };
    return "data" in response ? response.data.map(({ id }) => id) : [response.id];
  }

  stop(): Promise<void> {
    return this.pool.destroy();
  }
}
