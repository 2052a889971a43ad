import { randomBytes } from "node:crypto";
import { createDatabase, sharedServers, type ServerAddresses, type TestDatabase } from "./databases";
import { startProcess, type Env, type HookhaulProcess } from "./processes";

interface HookhaulOptions {
  /** By default those that the test files share. */
  servers?: ServerAddresses;
  env?: Env;
  webs?: number;
  workers?: number;
  /** Files to run in place of the built processes. */
  webBundle?: string;
  workerBundle?: string;
  /** The Node.js executable that runs them. By default, that of this process. */
  node?: string;
  /** Sends the processes' logs to /dev/null, so that reading them takes nothing from a measurement. */
  discardLogs?: boolean;
}

export interface Hookhaul {
  /** The first web process that still runs. */
  readonly url: string;
  adminKey: string;
  /** What its processes run with. */
  settings: Env;
  databaseUrl: string;
  redisUrl: string;
  pgDump: string;
  sql: TestDatabase["sql"];
  /** The processes that still run, oldest first. */
  readonly webs: HookhaulProcess[];
  readonly workers: HookhaulProcess[];
  startWeb(env?: Env, node?: string): Promise<HookhaulProcess>;
  startWorker(env?: Env, node?: string): Promise<HookhaulProcess>;
  /** What every process has written so far, up to its newest 64 MB. */
  logs(): string;
  /** Kills the processes without draining them, and drops the database if it is on the shared servers. */
  stop(): Promise<void>;
}

const KEPT_LOG_CHARACTERS = 64 * 2 ** 20;

/** Runs the built processes on a database of their own. */
export async function startHookhaul(options: HookhaulOptions = {}): Promise<Hookhaul> {
  const { servers = sharedServers(), webs = 1, workers = 1 } = options;
  const database = await createDatabase({ servers });
  const adminKey = options.env?.HOOKHAUL_ADMIN_KEY ?? randomBytes(24).toString("hex");
  const settings = {
    DATABASE_URL: database.url,
    REDIS_URL: servers.redisUrl,
    PORT: "0",
    HOOKHAUL_WORKER_PORT: "0",
    HOOKHAUL_SECRET: randomBytes(24).toString("hex"),
    HOOKHAUL_ADMIN_KEY: adminKey,
    HOOKHAUL_ALLOW_NETWORKS: "127.0.0.0/8",
    ...options.env,
  };

  const running = { web: new Set<HookhaulProcess>(), worker: new Set<HookhaulProcess>() };
  const output: string[] = [];
  let outputLength = 0;
  const record = (text: string) => {
    output.push(text);
    outputLength += text.length;
    while (outputLength > KEPT_LOG_CHARACTERS) outputLength -= output.shift()!.length;
  };
  const start = async (role: "web" | "worker", env?: Env, node = options.node) => {
    const bundle = role === "worker" ? options.workerBundle : options.webBundle;
    const started = await startProcess(role, { ...settings, ...env }, record, {
      bundle,
      discardLog: options.discardLogs,
      node,
    });
    running[role].add(started);
    void started.exited.then(() => running[role].delete(started));
    return started;
  };

  const hookhaul: Hookhaul = {
    get url() {
      const url = hookhaul.webs[0]?.url;
      if (!url) throw new Error("No web process is running.");
      return url;
    },
    adminKey,
    settings,
    databaseUrl: database.url,
    redisUrl: servers.redisUrl,
    pgDump: servers.pgDump,
    sql: database.sql,
    get webs() {
      return [...running.web];
    },
    get workers() {
      return [...running.worker];
    },
    startWeb: (env, node) => start("web", env, node),
    startWorker: (env, node) => start("worker", env, node),
    logs: () => output.join(""),
    async stop() {
      const all = [...running.web, ...running.worker];
      for (const each of all) each.signal("SIGKILL");
      await Promise.all(all.map((each) => each.exited));
      // A test's own servers may be frozen or dead by now, and take their data with them anyway.
      if (!options.servers) await database.drop();
    },
  };

  const starts = await Promise.allSettled([
    ...Array.from({ length: webs }, () => start("web")),
    ...Array.from({ length: workers }, () => start("worker")),
  ]);
  const failure = starts.find((result) => result.status === "rejected");
  if (!failure) return hookhaul;
  await hookhaul.stop();
  throw failure.reason;
}
