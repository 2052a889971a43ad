import { sharingKeyOf, type Handler, type Pool } from "./carrier";
import { Connection, type Keeper } from "./connection";
import type { Dialer } from "./dialer";
import { HandshakeQueue } from "./handshake-queue";

const MAX_IDLE = 4096;
const MAX_IDLE_PER_ORIGIN = 1024;

/** Keeps idle HTTP/1.1 connections. An origin without one costs nothing, and the caller bounds those in use. */
export class ConnectionPool implements Pool, Keeper {
  readonly #byKey = new Map<string, Connection[]>();
  /** Longest idle first. */
  readonly #idle = new Set<Connection>();
  readonly #handshakes = new HandshakeQueue((handler) => this.#create(handler));
  #closed = false;

  constructor(private readonly dialer: Dialer) {}

  /** Prefers the one used last, so that those left over from a burst time out. */
  lend(handler: Handler): void {
    const key = sharingKeyOf(handler.request);
    const stack = this.#byKey.get(key);
    const connection = stack?.pop();
    if (!connection) {
      if (handler.request.origin.startsWith("https:")) return this.#handshakes.join(key, handler);
      return this.lendAnother(handler);
    }
    if (stack?.length === 0) this.#byKey.delete(key);
    this.#idle.delete(connection);
    handler.sendOn(connection);
  }

  lendAnother(handler: Handler): void {
    handler.sendOn(this.#create(handler));
  }

  release(connection: Connection, now: number): void {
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

  dialEnded(connection: Connection): void {
    this.#handshakes.ended(connection);
  }

  dropIfIdle(connection: Connection): void {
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

  #create({ request }: Handler): Connection {
    return new Connection(request, this.dialer, this);
  }
}
