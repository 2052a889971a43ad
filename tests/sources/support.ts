import { randomBytes } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { newUuid, publicId } from "@/lib/contract/ids";
import { createTableSql } from "@/lib/features/sources/outbox/table";
import { createDatabase } from "@/tests/harness";

const newName = () => `s${randomBytes(6).toString("hex")}`;

/** Saves a source that is deleted when the test ends, and gives shorthands for it. */
export async function newSource(product, settings, name = newName()) {
  const saved = await product.admin.sources.put({ name, ...settings });
  onTestFinished(() => product.admin.sources.delete({ name }));
  const source = {
    name,
    saved,
    get: () => product.admin.sources.get({ name }),
    /** Waits until the source has these fields. */
    reaches: (fields) => expect.poll(source.get).toMatchObject(fields),
    /** All pages, oldest first. */
    async rejected() {
      const all = [];
      for await (const message of product.admin.sources.listRejected({ name, limit: 250 }))
        all.unshift(message);
      return all;
    },
  };
  return source;
}

/** An application's database with an outbox table. */
export async function newOutbox(options) {
  const database = await createDatabase({ empty: true, ...options });
  onTestFinished(() => database.drop());
  await database.sql(createTableSql());
  const outbox = {
    ...database,
    settings: { kind: "postgres", url: database.url },
    /** In one transaction. `data` is JSON text. */
    insert(rows) {
      const all = rows.map((row) => ({ type: "order.created", data: "{}", ...row }));
      const columns = [...new Set(all.flatMap(Object.keys))];
      return database.sql(
        `INSERT INTO hookhaul_outbox (${columns})
         SELECT ${columns.map((name) => (name === "data" ? "data::json" : name))}
         FROM json_to_recordset($1) AS r(${columns.map((name) => `${name} ${name === "message_id" ? "uuid" : "text"}`)})`,
        [JSON.stringify(all)],
      );
    },
    count: async () => (await database.sql("SELECT count(*)::int FROM hookhaul_outbox"))[0].count,
    drained: (options) => expect.poll(outbox.count, options).toBe(0),
  };
  return outbox;
}

/** A tenant's events, oldest first, with `data` as text. */
export const eventsOf = (product, tenant) =>
  product.sql(
    `SELECT type, convert_from(data, 'UTF8') AS data, ordering_key, sequence::int, idempotency_key, source, metadata
     FROM events WHERE tenant_id = (SELECT id FROM tenants WHERE external_id = $1) ORDER BY id`,
    [tenant.id],
  );

/** Stores a rejected message as a worker would, with any body and headers. */
export async function seedRejected(product, name, body, attributes) {
  const id = newUuid();
  await product.sql(
    `INSERT INTO rejected_messages (id, source_id, message_id, reason, detail, body, size_bytes, attributes)
     SELECT $1::uuid, id, $1::text, 'unknown_tenant', 'Seeded.', $3, length($3::bytea), $4 FROM sources WHERE name = $2`,
    [id, name, Buffer.from(body), JSON.stringify({ headers: {}, ...attributes })],
  );
  return publicId("rej", id);
}

/** For the walks over all routes: the fields of a new source, whose outbox is in Hookhaul's own database. */
export async function sourceFields(product) {
  const name = newName();
  await product.sql(createTableSql(name));
  return { name, kind: "postgres", url: product.hookhaul.databaseUrl, table: name };
}
