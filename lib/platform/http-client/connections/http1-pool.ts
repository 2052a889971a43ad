import { poolKeyOf, type RequestHandler, type TransportPool } from "./transport";
import { Http1Connection, type Http1ConnectionOwner } from "./http1-connection";
import type { Dialer } from "./dialer";
import { HandshakeQueue } from "./handshake-queue";

const MAX_IDLE = 4096;
const MAX_IDLE_PER_ORIGIN = 1024;

/** Keeps idle HTTP/1.1 connections. Unused origins cost no memory, and the caller limits active connections. */
export class Http1Pool implements TransportPool, Http1ConnectionOwner {
  readonly #byKey = new Map<string, Http1Connection[]>();
  /** Longest idle first. */
  readonly #idle = new Set<Http1Connection>();
  readonly #handshakes = new HandshakeQueue((handler) => this.#create(handler));
  #closed = false;

  constructor(private readonly dialer: Dialer) {}

  /** Prefers the most recently used connection, so that those left over from a burst time out. */
  acquire(handler: RequestHandler): void {
    const key = poolKeyOf(handler.request);
    const stack = this.#byKey.get(key);
    const connection = stack?.pop();
    if (!connection) {
      if (handler.request.origin.startsWith("https:")) return this.#handshakes.join(key, handler);
      return this.acquireReplacement(handler);
    }
    if (stack?.length === 0) this.#byKey.delete(key);
    this.#idle.delete(connection);
    handler.sendOn(connection);
  }

  acquireReplacement(handler: RequestHandler): void {
    handler.sendOn(this.#create(handler));
  }

  release(connection: Http1Connection, now: number): void {
    const stack = this.#byKey.get(connection.key);
    if (this.#closed || stack?.length === MAX_IDLE_PER_ORIGIN || !connection.isReusableAt(now)) {
      return void connection.destroy();
    }
    connection.forgetRequest();
    if (this.#handshakes.handOver(connection)) return;
    if (stack) stack.push(connection);
    else this.#byKey.set(connection.key, [connection]);
    this.#idle.add(connection);
    if (this.#idle.size > MAX_IDLE) {
      const [longestIdle = connection] = this.#idle;
      this.dropIfIdle(longestIdle);
    }
  }

  dialEnded(connection: Http1Connection): void {
    this.#handshakes.ended(connection);
  }

  dropIfIdle(connection: Http1Connection): void {
    const stack = this.#byKey.get(connection.key);
    if (!stack || !this.#idle.delete(connection)) return;
    stack.splice(stack.indexOf(connection), 1);
    if (stack.length === 0) this.#byKey.delete(connection.key);
    void connection.destroy();
  }

  async close(): Promise<void> {
    this.#closed = true;
    const closing = [...this.#idle];
    this.#idle.clear();
    this.#byKey.clear();
    await Promise.all(closing.map((connection) => connection.destroy()));
  }

  #create({ request }: RequestHandler): Http1Connection {
    return new Http1Connection(request, this.dialer, this);
  }
}
