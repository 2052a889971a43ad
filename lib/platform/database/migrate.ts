import { createHash, randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import { StartupError } from "@/lib/platform/process/startup-error";
import { connect, type DatabaseConnection } from "./connection";
import { INSUFFICIENT_PRIVILEGE, sqlState } from "./errors";
import { runWithLockRetries } from "./lock-retries";
import { ensureSchema } from "./schema";
import { advisoryLockKey, tableInCurrentSchema } from "./schema-scope";

const MIGRATIONS = join(PACKAGE_ROOT, "prisma", "migrations");
/** A table, or a type. */
const NAME_TAKEN = ["42P07", "42710"];
export const OLDEST_POSTGRES = 15;

/** The migrations table of `prisma migrate`. That command needs a downloaded engine, so it is not used. */
const CREATE_MIGRATIONS_TABLE = `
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
    await ensureSchema(client);
    const applied = await readAppliedMigrations(client);
    for (const name of await migrationNames()) {
      const script = await readFile(join(MIGRATIONS, name, "migration.sql"), "utf8");
      const checksum = createHash("sha256").update(script).digest("hex");
      if (applied.get(name) !== checksum) await apply(client, name, script, checksum);
    }
  } catch (error) {
    throw explainFailure(error);
  } finally {
    await client.end();
  }
}

export async function migrationNames(): Promise<string[]> {
  const entries = await readdir(MIGRATIONS, { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])).sort();
}

async function checkServer(client: DatabaseConnection): Promise<void> {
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

/** Checksums by name. It takes no lock, so a process with nothing to apply never waits for a process that is migrating. */
async function readAppliedMigrations(client: DatabaseConnection): Promise<Map<string, string>> {
  const table = await client.query(
    `SELECT WHERE ${tableInCurrentSchema("_prisma_migrations").text} IS NOT NULL`,
  );
  if (!table.rowCount) return new Map();
  const { rows } = await client.query<{ name: string; checksum: string }>(
    "SELECT migration_name AS name, checksum FROM _prisma_migrations",
  );
  return new Map(rows.map(({ name, checksum }) => [name, checksum]));
}

async function apply(
  client: DatabaseConnection,
  name: string,
  script: string,
  checksum: string,
): Promise<void> {
  await client.query(
    "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 10000; SET LOCAL statement_timeout = 0",
  );
  await waitForOtherMigrations(client, name);
  await client.query(CREATE_MIGRATIONS_TABLE);
  const applied = (await readAppliedMigrations(client)).get(name);
  if (applied === undefined) {
    await runWithLockRetries(client, script, `Migration ${name}`);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksum, name],
    );
  } else if (applied !== checksum) {
    throw new StartupError(`Migration ${name} has changed since this database applied it: restore the file.`);
  }
  await client.query("COMMIT");
}

async function waitForOtherMigrations(client: DatabaseConnection, name: string): Promise<void> {
  const notice = setTimeout(
    () => console.error(`Waiting for another process to apply migration ${name}.`),
    5000,
  );
  await client
    .query(`SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(${advisoryLockKey("migrations").text})`)
    .finally(() => clearTimeout(notice));
}

function explainFailure(error: unknown): unknown {
  const state = sqlState(error) ?? "";
  const hint = NAME_TAKEN.includes(state)
    ? "Give Hookhaul a schema of its own, by adding ?schema=hookhaul to DATABASE_URL."
    : state === INSUFFICIENT_PRIVILEGE
      ? "Connect as the owner of Hookhaul's tables. For a new installation, add ?schema=<a schema that the role owns> to DATABASE_URL."
      : undefined;
  return hint
    ? new StartupError(`Cannot migrate the database (${(error as Error).message}). ${hint}`)
    : error;
}
