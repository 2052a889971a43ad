import type { RequestHandler } from "./transport";
import type { Http1Connection } from "./http1-connection";

const HANDSHAKES_AT_ONCE = 4;
const LONGEST_WAIT_MS = 250;
const WAIT_SHARE_OF_TIMEOUT = 0.1;

interface Line {
  opening: Set<Http1Connection>;
  /** Oldest first, each with the timer that ends its wait. */
  waiting: Map<RequestHandler, NodeJS.Timeout>;
}

/**
 * A burst would pay for a full TLS handshake for each request, since no session is there yet to resume. So a few
 * go first, and the others take whichever comes soonest: a connection that has come free, a turn to open one,
 * or the end of a short wait, after which they open one regardless.
 */
export class HandshakeQueue {
  readonly #lines = new Map<string, Line>();

  constructor(private readonly create: (handler: RequestHandler) => Http1Connection) {}

  join(key: string, handler: RequestHandler): void {
    const line = this.#lines.get(key) ?? { opening: new Set(), waiting: new Map() };
    this.#lines.set(key, line);
    if (line.opening.size < HANDSHAKES_AT_ONCE) return this.#open(line, handler);
    const stopWaiting = () => line.waiting.delete(handler) && this.#open(line, handler);
    const waitMs = Math.min(LONGEST_WAIT_MS, Math.ceil(handler.request.timeoutMs * WAIT_SHARE_OF_TIMEOUT));
    line.waiting.set(handler, setTimeout(stopWaiting, waitMs));
  }

  /** Whether a waiting request took this free connection. */
  handOver(connection: Http1Connection): boolean {
    const line = this.#lines.get(connection.key);
    const handler = line && nextIn(line);
    // undici is still inside the callback of the reply before.
    if (handler) queueMicrotask(() => handler.sendOn(connection));
    return handler !== undefined;
  }

  ended(connection: Http1Connection): void {
    const line = this.#lines.get(connection.key);
    if (!line?.opening.delete(connection)) return;
    const handler = line.opening.size < HANDSHAKES_AT_ONCE && nextIn(line);
    if (handler) this.#open(line, handler);
    else if (line.opening.size === 0) this.#lines.delete(connection.key);
  }

  #open(line: Line, handler: RequestHandler): void {
    if (handler.isSettled) return;
    const connection = this.create(handler);
    line.opening.add(connection);
    handler.sendOn(connection);
  }
}

function nextIn({ waiting }: Line): RequestHandler | undefined {
  for (const [handler, timer] of waiting) {
    waiting.delete(handler);
    clearTimeout(timer);
    if (!handler.isSettled) return handler;
  }
  return undefined;
}
