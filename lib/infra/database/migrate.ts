import { createHash, randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import pg from "pg";
import { PACKAGE_ROOT } from "@/lib/infra/package-root";
import { StartupError } from "@/lib/infra/startup-error";

const MIGRATIONS = join(PACKAGE_ROOT, "prisma", "migrations");
export const OLDEST_POSTGRES = 15;

/** The ledger that `prisma migrate` keeps. That command needs a downloaded engine, so it is not used. */
const CREATE_LEDGER = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** Applies the migrations that are missing. Any number of processes may call it at once. */
export async function migrate(databaseUrl: string): Promise<void> {
  const client = await connect(databaseUrl);
  try {
    await checkServer(client);
    for (const name of await migrationNames()) await apply(client, name);
  } finally {
    await client.end();
  }
}

export async function migrationNames(): Promise<string[]> {
  const entries = await readdir(MIGRATIONS, { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])).sort();
}

async function connect(connectionString: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: 10_000 }).on("error", () => {});
  try {
    await client.connect();
    return client;
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new StartupError(
      `Cannot use Postgres at ${client.host}:${client.port} (${message || code}): check DATABASE_URL.`,
    );
  }
}

async function checkServer(client: pg.Client): Promise<void> {
  const { rows } = await client.query<{ major: number; encoding: string }>(
    `SELECT current_setting('server_version_num')::int / 10000 AS major, current_setting('server_encoding') AS encoding`,
  );
  const { major, encoding } = rows[0]!;
  if (major < OLDEST_POSTGRES) {
    throw new StartupError(
      `DATABASE_URL names Postgres ${major}; Hookhaul needs ${OLDEST_POSTGRES} or later.`,
    );
  }
  if (encoding !== "UTF8") {
    throw new StartupError(`DATABASE_URL names a database in ${encoding}; create one with ENCODING 'UTF8'.`);
  }
}

async function apply(client: pg.Client, name: string): Promise<void> {
  const script = await readFile(join(MIGRATIONS, name, "migration.sql"), "utf8");
  const checksum = createHash("sha256").update(script).digest("hex");
  await client.query(`
    BEGIN;
    SET LOCAL idle_in_transaction_session_timeout = 10000;
    SELECT pg_advisory_xact_lock(hashtext('hookhaul migrations'));
    ${CREATE_LEDGER}`);
  const { rows } = await client.query<{ checksum: string }>(
    "SELECT checksum FROM _prisma_migrations WHERE migration_name = $1",
    [name],
  );
  if (!rows[0]) {
    await client.query(script);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksum, name],
    );
  } else if (rows[0].checksum !== checksum) {
    throw new StartupError(`Migration ${name} has changed since this database applied it: restore the file.`);
  }
  await client.query("COMMIT");
}
