import { Pool } from "undici";
import type { Log } from "@/lib/platform/telemetry/log";
import { codeOf } from "./failures";

const MAX_IN_FLIGHT = 32;
const MAX_BYTES_IN_FLIGHT = 16 * 1024 * 1024;
const TIMEOUT_MS = 5000;
const WARN_EVERY_MS = 60_000;

/** Posts to the operator's own URL, so the address guard does not apply. Nothing queues: what does not fit is dropped. */
export class Mirror {
  readonly #path: string;
  readonly #pool: Pool;
  #inFlight = 0;
  #bytes = 0;
  #lost = 0;
  #warnedAt = -Infinity;

  constructor(url: string) {
    const { origin, pathname, search } = new URL(url);
    this.#path = pathname + search;
    this.#pool = new Pool(origin, { connections: MAX_IN_FLIGHT, connectTimeout: TIMEOUT_MS });
  }

  /** Does not wait. `headers` is called only if the copy is sent. */
  post(body: Buffer, headers: () => Record<string, string>, log: Log): void {
    if (this.#inFlight >= MAX_IN_FLIGHT || this.#bytes + body.length > MAX_BYTES_IN_FLIGHT) {
      return this.#drop("too slow", log);
    }
    this.#inFlight++;
    this.#bytes += body.length;
    this.#send(body, headers())
      .then((status) => status >= 300 && this.#drop(`status ${status}`, log))
      .catch((error: unknown) => this.#drop(error instanceof DOMException ? "timeout" : codeOf(error), log))
      .finally(() => {
        this.#inFlight--;
        this.#bytes -= body.length;
      });
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #send(body: Buffer, headers: Record<string, string>): Promise<number> {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await this.#pool.request({ method: "POST", path: this.#path, headers, body, signal });
    await response.body.dump();
    return response.statusCode;
  }

  #drop(reason: string, log: Log): void {
    this.#lost++;
    const now = performance.now();
    if (now - this.#warnedAt < WARN_EVERY_MS || this.#pool.destroyed) return;
    log.warn({ lost: this.#lost, reason }, "copies did not reach the mirror");
    [this.#lost, this.#warnedAt] = [0, now];
  }
}
