import { randomBytes } from "node:crypto";
import { migrate } from "@/lib/platform/database/migrate";
import { runSql } from "./sql";

/** Where a pair of temporary servers is. */
export interface ServerAddresses {
  postgresUrl: string;
  redisUrl: string;
  pgDump: string;
}

export interface TestDatabase {
  url: string;
  sql<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]>;
  drop(): Promise<void>;
}

export const SHARED_SERVERS_VARIABLE = "TEST_SHARED_SERVERS";
const TEMPLATE = "migrated";

/** The servers that all test files share. A test that breaks a server starts its own. */
export function sharedServers(): ServerAddresses {
  const addresses = process.env[SHARED_SERVERS_VARIABLE];
  if (!addresses)
    throw new Error("Outside vitest there are no shared servers: pass those of startServers().");
  return JSON.parse(addresses);
}

export async function createTemplate(postgresUrl: string): Promise<void> {
  await runSql(postgresUrl, `CREATE DATABASE ${TEMPLATE}`);
  await migrate(withDatabase(postgresUrl, TEMPLATE));
}

/** A database of its own: migrated, or with `empty` as Postgres makes it. */
export async function createDatabase({
  servers = sharedServers(),
  empty = false,
  encoding,
}: { servers?: ServerAddresses; empty?: boolean; encoding?: string } = {}): Promise<TestDatabase> {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const options = encoding ? `ENCODING '${encoding}' LOCALE 'C'` : "";
  await runSql(
    servers.postgresUrl,
    `CREATE DATABASE ${name} TEMPLATE ${empty ? "template0" : TEMPLATE} ${options}`,
  );
  const url = withDatabase(servers.postgresUrl, name);
  return {
    url,
    sql: (text, values) => runSql(url, text, values),
    drop: async () => void (await runSql(servers.postgresUrl, `DROP DATABASE IF EXISTS ${name} (FORCE)`)),
  };
}

function withDatabase(postgresUrl: string, name: string): string {
  return Object.assign(new URL(postgresUrl), { pathname: name }).href;
}
