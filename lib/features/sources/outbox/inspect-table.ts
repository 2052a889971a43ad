import type pg from "pg";
import { invalidField } from "@/lib/contract/errors";
import { describeError } from "@/lib/features/sources/error-text";

const REQUIRED_TYPES = {
  id: ["bigint", "integer"],
  message_id: ["uuid"],
  tenant: ["text", "character varying", "uuid"],
  type: ["text", "character varying"],
  data: ["json", "jsonb"],
};

const SEE_SQL = "`hookhaul outbox sql` prints the table's definition.";

/** Returns the table's columns, or throws if it cannot serve as an outbox. `table` is quoted. */
export async function inspectTable(pool: pg.Pool, table: string): Promise<Set<string>> {
  const run = <Row extends object>(text: string, values?: unknown[]) =>
    pool.query<Row>(text, values).catch((error: unknown) => {
      throw invalidField(
        "table",
        `Cannot use ${table}: ${describeError(error)}. The user needs SELECT and DELETE on the table, on the primary server.`,
      );
    });
  const { rows } = await run<{ name: string; type: string; required: boolean }>(
    `SELECT attname AS name, format_type(atttypid, NULL) AS type, attnotnull AS required FROM pg_attribute
     WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`,
    [table],
  );
  if (rows.length === 0) throw invalidField("table", `The database has no table ${table}. ${SEE_SQL}`);
  for (const [name, types] of Object.entries(REQUIRED_TYPES)) {
    if (rows.some((row) => row.name === name && types.includes(row.type) && row.required)) continue;
    throw invalidField("table", `${table} needs the column "${name} ${types[0]} NOT NULL". ${SEE_SQL}`);
  }
  await run(`DELETE FROM ${table} WHERE false RETURNING *`);
  return new Set(rows.map(({ name }) => name));
}
