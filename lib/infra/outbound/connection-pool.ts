import { Connection } from "./connection";
import type { Dialer } from "./dialer";

const MAX_IDLE = 4096;
const MAX_IDLE_PER_ORIGIN = 1024;

/** Keeps idle connections. An origin without one costs nothing, and the caller bounds those in use. */
export class ConnectionPool {
  readonly #byOrigin = new Map<string, Connection[]>();
  /** Longest idle first. */
  readonly #idle = new Set<Connection>();
  #closed = false;

  constructor(private readonly dialer: Dialer) {}

  /** Prefers the one used last, so that those left over from a burst time out. */
  take(origin: string): Connection {
    const stack = this.#byOrigin.get(origin);
    const connection = stack?.pop();
    if (!connection) return this.create(origin);
    if (stack?.length === 0) this.#byOrigin.delete(origin);
    this.#idle.delete(connection);
    return connection;
  }

  create(origin: string): Connection {
    return new Connection(origin, this.dialer, this.#dropIfIdle);
  }

  release(connection: Connection, now: number): void {
    const stack = this.#byOrigin.get(connection.origin);
    if (this.#closed || stack?.length === MAX_IDLE_PER_ORIGIN || !connection.isReusableAt(now)) {
      return void connection.destroy();
    }
    connection.forgetRequest();
    if (stack) stack.push(connection);
    else this.#byOrigin.set(connection.origin, [connection]);
    this.#idle.add(connection);
    if (this.#idle.size > MAX_IDLE) {
      const [longestIdle = connection] = this.#idle;
      this.#dropIfIdle(longestIdle);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    const closing = [...this.#idle];
    this.#idle.clear();
    this.#byOrigin.clear();
    await Promise.all(closing.map((connection) => connection.destroy()));
  }

  readonly #dropIfIdle = (connection: Connection): void => {
    const stack = this.#byOrigin.get(connection.origin);
    if (!stack || !this.#idle.delete(connection)) return;
    stack.splice(stack.indexOf(connection), 1);
    if (stack.length === 0) this.#byOrigin.delete(connection.origin);
    void connection.destroy();
  };
}
