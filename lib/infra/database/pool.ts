import pg from "pg";
import { DatabaseUnavailableError } from "./errors";

declare module "pg" {
  interface Client {
    getStartupConf(): Record<string, string>;
  }
}

/** A pool whose connections speak UTC and give up on a server that has stopped answering. */
export function createPool(connectionString: string, size: number, timeoutMs: number): pg.Pool {
  class Client extends pg.Client {
    private watchdog: NodeJS.Timeout | undefined;

    constructor(config?: string | pg.ClientConfig) {
      super(config);
      this.on("drain", () => clearTimeout(this.watchdog));
      // The statement in progress gets the same error; without a listener it would also end the process.
      this.on("error", () => clearTimeout(this.watchdog));
    }

    /** Prisma stores times hours off in any other zone. PgBouncer passes this on, unlike `options` or SET. */
    override getStartupConf() {
      return { ...super.getStartupConf(), TimeZone: "UTC" };
    }

    /** pg's own `query_timeout` would hand the connection back to the pool with a transaction still open. */
    override query(...args: unknown[]) {
      clearTimeout(this.watchdog);
      this.watchdog = setTimeout(() => {
        this.connection.stream.destroy(new DatabaseUnavailableError(`no answer within ${timeoutMs} ms`));
      }, timeoutMs).unref();
      return Reflect.apply(super.query, this, args);
    }
  }

  const pool = new pg.Pool({
    Client,
    connectionString,
    application_name: "hookhaul",
    max: size,
    connectionTimeoutMillis: Math.min(timeoutMs, 5000),
    idleTimeoutMillis: 60_000,
  });
  // An idle connection that breaks has already left the pool.
  return pool.on("error", () => {});
}
