import { now, type Arrival } from "./logs";
import type { Publisher } from "./publisher";
import type { Random } from "./random";
import { parseWebhook } from "./parse-webhook";

const LEASE_S = 2;
const WAIT_S = 2;
const RESPONSE_TIMEOUT_MS = 15_000;
/** The share of deliveries whose lease is left to expire. */
const UNACKNOWLEDGED_SHARE = 0.02;

/** A receiver that pulls, from any web process and through every outage. An event counts as accepted once its ack is confirmed. */
export class Puller {
  readonly arrivals: Arrival[] = [];
  private finishing = false;
  private readonly finished: Promise<void>;

  constructor(
    private readonly endpoint: { id: string; name: string; key: string },
    private readonly withRetries: Publisher["withRetries"],
    private readonly random: Random,
  ) {
    this.finished = this.run();
    // An interrupted run never asks for the log.
    this.finished.catch(() => {});
  }

  async finish(): Promise<Arrival[]> {
    this.finishing = true;
    await this.finished;
    return this.arrivals;
  }

  private async run(): Promise<void> {
    const { id, name, key } = this.endpoint;
    const options = () => ({ signal: AbortSignal.timeout(RESPONSE_TIMEOUT_MS) });
    while (!this.finishing) {
      const requestedAt = now();
      const { data } = await this.withRetries((client) =>
        client.endpoints.pull({ id, limit: 250, wait_s: WAIT_S, lease_s: LEASE_S }, options()),
      );
      const at = now();
      if (data.length === 0) continue;
      const delivery_ids = data
        .filter(() => !this.random.chance(UNACKNOWLEDGED_SHARE))
        .map(({ delivery_id }) => delivery_id);
      const { acknowledged } = await this.withRetries((client) =>
        client.endpoints.ack({ id, delivery_ids }, options()),
      );
      for (const { delivery_id, headers, body } of data) {
        this.arrivals.push({
          ...parseWebhook(key, headers, Buffer.from(body))[0]!,
          endpoint: name,
          at,
          endedAt: at,
          accepted: acknowledged.includes(delivery_id),
          leasedUntil: requestedAt + LEASE_S * 1000,
        });
      }
    }
  }
}
