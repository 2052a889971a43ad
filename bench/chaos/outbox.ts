import pg from "pg";
import { createTableSql } from "@/lib/features/sources/outbox/table";
import { createDatabase } from "@/tests/harness";
import type { ChaosEnvironment } from "./environment";
import { now } from "./logs";
import type { PlannedEvent } from "./traffic";

const RESPONSE_TIMEOUT_MS = 15_000;
/** Longer than a takeover, and than a failing source waits before it tries again. */
const STALL_TIMEOUT_MS = 90_000;

/** An application's outbox table with its source. It is on Hookhaul's own server, so the same faults hit both. */
export class Outbox {
  private constructor(
    private readonly pool: pg.Pool,
    private readonly environment: ChaosEnvironment,
  ) {}

  static async create(environment: ChaosEnvironment): Promise<Outbox> {
    const { url, sql } = await createDatabase({ servers: environment.servers, empty: true });
    await sql(createTableSql());
    await environment.api.sources.put({ name: "outbox", kind: "postgres", url });
    const pool = new pg.Pool({
      connectionString: url,
      max: 4,
      connectionTimeoutMillis: RESPONSE_TIMEOUT_MS,
      query_timeout: RESPONSE_TIMEOUT_MS,
      allowExitOnIdle: true,
    });
    return new Outbox(
      pool.on("error", () => {}),
      environment,
    );
  }

  /** In one transaction. The caller chooses the ids, so that it can try again when a fault hides whether it committed. */
  async insert(events: PlannedEvent[], messageIds: string[]): Promise<void> {
    const columns = (["tenant", "type", "data", "key"] as const).map((field) =>
      events.map((event) => event[field]),
    );
    await this.pool.query(
      `INSERT INTO hookhaul_outbox (message_id, tenant, type, data, ordering_key)
       SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::json[], $5::text[])`,
      [messageIds, ...columns],
    );
  }

  /** Waits until the table is empty or has stopped shrinking. The checker reports any rows left as lost. */
  async drain(): Promise<void> {
    const { publisher, wait } = this.environment;
    let [fewest, deadline] = [Infinity, Infinity];
    while (fewest > 0 && now() < deadline) {
      const { rows } = await publisher.withRetries(() =>
        this.pool.query<{ count: number }>("SELECT count(*)::int FROM hookhaul_outbox"),
      );
      if (rows[0]!.count < fewest) [fewest, deadline] = [rows[0]!.count, now() + STALL_TIMEOUT_MS];
      await wait(250);
    }
    await this.pool.end();
  }
}
