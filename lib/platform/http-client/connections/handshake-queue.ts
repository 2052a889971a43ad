import type { RequestHandler } from "./transport";
import type { Http1Connection } from "./http1-connection";

const MAX_CONCURRENT_HANDSHAKES = 4;
const MAX_WAIT_MS = 250;
const WAIT_SHARE_OF_TIMEOUT = 0.1;

interface Queue {
  opening: Set<Http1Connection>;
  /** Oldest first, each with the timer that ends its wait. */
  waiting: Map<RequestHandler, NodeJS.Timeout>;
}

/**
 * Without this queue, each request in a burst would pay for a full TLS handshake, since there is no session to
 * resume yet. A few requests connect first. The others wait for a free connection or a handshake slot, and connect
 * anyway after a short timeout.
 */
export class HandshakeQueue {
  readonly #queues = new Map<string, Queue>();

  constructor(private readonly create: (handler: RequestHandler) => Http1Connection) {}

  join(key: string, handler: RequestHandler): void {
    const queue = this.#queues.get(key) ?? { opening: new Set(), waiting: new Map() };
    this.#queues.set(key, queue);
    if (queue.opening.size < MAX_CONCURRENT_HANDSHAKES) return this.#open(queue, handler);
    const stopWaiting = () => queue.waiting.delete(handler) && this.#open(queue, handler);
    const waitMs = Math.min(MAX_WAIT_MS, Math.ceil(handler.request.timeoutMs * WAIT_SHARE_OF_TIMEOUT));
    queue.waiting.set(handler, setTimeout(stopWaiting, waitMs));
  }

  /** Whether a waiting request took this free connection. */
  handOver(connection: Http1Connection): boolean {
    const queue = this.#queues.get(connection.key);
    const handler = queue && nextIn(queue);
    // undici is still inside the callback of the previous response.
    if (handler) queueMicrotask(() => handler.sendOn(connection));
    return handler !== undefined;
  }

  ended(connection: Http1Connection): void {
    const queue = this.#queues.get(connection.key);
    if (!queue?.opening.delete(connection)) return;
    const handler = queue.opening.size < MAX_CONCURRENT_HANDSHAKES && nextIn(queue);
    if (handler) this.#open(queue, handler);
    else if (queue.opening.size === 0) this.#queues.delete(connection.key);
  }

  #open(queue: Queue, handler: RequestHandler): void {
    if (handler.isSettled) return;
    const connection = this.create(handler);
    queue.opening.add(connection);
    handler.sendOn(connection);
  }
}

function nextIn({ waiting }: Queue): RequestHandler | undefined {
  for (const [handler, timer] of waiting) {
    waiting.delete(handler);
    clearTimeout(timer);
    if (!handler.isSettled) return handler;
  }
  return undefined;
}
