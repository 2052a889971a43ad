import { execFile } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { totalmem } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { StartupError } from "@/lib/platform/process/startup-error";
import { AS_SERVER, makeServerFolder, writeServerFile } from "./account";
import { isFree, LOOPBACK } from "./ports";
import { startServerProcess, type Server, type ServerOptions } from "./server-process";

const WRONG_PASSWORD = "28P01";
const DRAIN_TIMEOUT_MS = 90_000;
const MEMORY_MB = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20;

const SETTINGS = {
  listen_addresses: LOOPBACK,
  // A Unix socket path is limited to 107 bytes, which a data folder's path can exceed.
  unix_socket_directories: "",
  shared_buffers: `${Math.round(Math.min(1024, Math.max(128, MEMORY_MB / 8)))}MB`,
  max_wal_size: "4GB",
  checkpoint_timeout: "15min",
  random_page_cost: "1.1",
  // Compiling takes longer than any of Hookhaul's statements.
  jit: "off",
  timezone: "UTC",
  log_timezone: "UTC",
  log_checkpoints: "off",
  // Statements, their parameters and an error's detail can all hold payloads.
  log_min_error_statement: "panic",
  log_parameter_max_length: "0",
  log_error_verbosity: "terse",
};

const dataIn = (folder: string) => join(folder, "postgres", "data");

/** The major version that made the data in `folder`, which no other can open. */
export function dataMajorVersion(folder: string): number | undefined {
  const record = join(dataIn(folder), "PG_VERSION");
  return existsSync(record) ? Number(readFileSync(record, "utf8")) : undefined;
}

export const postgresUrl = (port: number, password: string, database = "hookhaul") =>
  `postgres://hookhaul:${password}@${LOOPBACK}:${port}/${database}?sslmode=disable`;

/** After a launcher was killed, its Postgres runs on until its worker has drained. */
export async function waitForEarlierPostgres(folder: string, port: number): Promise<void> {
  const running = async () => existsSync(join(dataIn(folder), "postmaster.pid")) && !(await isFree(port));
  if (await running()) console.error("Waiting for the previous run to finish its deliveries");
  const deadline = performance.now() + DRAIN_TIMEOUT_MS;
  while ((await running()) && performance.now() < deadline) await sleep(100);
}

export async function startPostgres(
  options: ServerOptions,
  overrides: Record<string, string> = {},
): Promise<Server> {
  const { program, folder, port, password } = options;
  const data = dataIn(folder);
  if (!existsSync(data)) await initialize(options, data, overrides.fsync !== "off");
  const settings = Object.entries({ ...SETTINGS, port, ...overrides });
  return startServerProcess({
    name: "Postgres",
    command: [program, "-D", data, ...settings.map(([name, value]) => `--${name}=${value}`)],
    url: postgresUrl(port, password),
    stopSignal: "INT",
    logFile: join(folder, "postgres.log"),
    probe: () => createDatabase(postgresUrl(port, password, "postgres")),
  });
}

/** Works in a temporary folder, so that an interrupted first start leaves no partial database. */
async function initialize({ program, password }: ServerOptions, data: string, sync: boolean): Promise<void> {
  const partial = `${data}.new`;
  const passwordFile = `${data}.password`;
  makeServerFolder(dirname(data));
  rmSync(partial, { recursive: true, force: true });
  writeServerFile(passwordFile, password);
  try {
    await promisify(execFile)(
      join(dirname(program), "initdb"),
      [
        `--pgdata=${partial}`,
        "--username=hookhaul",
        `--pwfile=${passwordFile}`,
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C",
        ...(sync ? [] : ["--no-sync"]),
      ],
      AS_SERVER,
    );
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new StartupError(`Cannot create a database in ${data} (${(stderr || message).split("\n")[0]}).`);
  } finally {
    rmSync(passwordFile);
  }
  renameSync(partial, data);
}

async function createDatabase(connectionString: string): Promise<void> {
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: 5000 }).on("error", () => {});
  try {
    await client.connect();
    const { rowCount } = await client.query("SELECT FROM pg_database WHERE datname = 'hookhaul'");
    if (!rowCount) await client.query("CREATE DATABASE hookhaul");
  } catch (error) {
    if ((error as pg.DatabaseError).code !== WRONG_PASSWORD) throw error;
    throw new StartupError("the server rejects the password in secrets.json");
  } finally {
    await client.end();
  }
}
