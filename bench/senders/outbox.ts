import pg from "pg";
import { EVENT_TYPE, type Publish } from "@/bench/load/traffic";
import { createTableSql } from "@/lib/features/sources/outbox/table";
import { createDatabase, type Servers } from "@/tests/harness";
import type { SourceSender } from "./sender";

const CONNECTIONS = 16;

/** Inserts each event in a transaction of its own, into another database on Hookhaul's server. */
export async function startOutboxSender(servers: Servers): Promise<SourceSender> {
  const { url, sql } = await createDatabase({ servers, empty: true });
  await sql(createTableSql());
  const pool = new pg.Pool({ connectionString: url, max: CONNECTIONS }).on("error", () => {});
  return {
    queues: true,
    source: { kind: "postgres", url },
    publish: ({ events }: Publish) =>
      Promise.all(
        events.map(async ({ tenant, data, orderingKey, idempotencyKey }) => {
          await pool.query({
            name: "insert",
            text: "INSERT INTO hookhaul_outbox (tenant, type, data, ordering_key, idempotency_key) VALUES ($1, $2, $3, $4, $5)",
            values: [tenant.name, EVENT_TYPE, data.toString(), orderingKey, idempotencyKey],
          });
          return idempotencyKey!;
        }),
      ),
    stop: () => pool.end(),
  };
}
