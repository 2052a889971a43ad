import { createTableSql } from "@/lib/features/sources/outbox/table";
import { Database, sql } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";

const DATABASE = "sample_shop";
const STATEMENT_TIMEOUT_MS = 30_000;

export interface SampleEvent {
  tenant: string;
  type: string;
  /** JSON text. */
  data: string;
  source: string;
  tags: string[];
}

export interface SampleOutbox {
  url: string;
  insert(event: SampleEvent): Promise<unknown>;
  close(): Promise<void>;
}

/** Creates an application's database with an outbox table, on the server of Hookhaul's own database. */
export async function createSampleOutbox(databaseUrl: string): Promise<SampleOutbox> {
  const server = new Database(databaseUrl, STATEMENT_TIMEOUT_MS);
  await server.query(Prisma.raw(`CREATE DATABASE ${DATABASE}`)).finally(() => server.close());
  const url = Object.assign(new URL(databaseUrl), { pathname: DATABASE }).href;
  const db = new Database(url, STATEMENT_TIMEOUT_MS);
  await db.query(Prisma.raw(createTableSql()));
  return {
    url,
    insert: ({ tenant, type, data, source, tags }) =>
      db.query(sql`
        INSERT INTO hookhaul_outbox (tenant, type, data, source, tags)
        VALUES (${tenant}, ${type}, ${data}::json, ${source}, ${tags}::text[])`),
    close: () => db.close(),
  };
}
