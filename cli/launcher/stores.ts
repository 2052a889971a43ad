import type { Writable } from "node:stream";
import { parseEnvironment } from "@/lib/platform/config/settings";
import { StartupError } from "@/lib/platform/process/startup-error";
import { lockDataFolder, openDataFolder, readOrMakeSecrets, readPorts, writePorts } from "./data-folder";
import { findOrInstall } from "./servers/install";
import { findFreePort } from "./servers/ports";
import { postgresUrl, dataMajorVersion, startPostgres, waitForEarlierPostgres } from "./servers/postgres";
import { postgresProgram, redisProgram } from "./servers/programs";
import { redisUrl, startRedis } from "./servers/redis";
import type { Server } from "./servers/server-process";
import { supervise, type Supervised } from "./supervise";

/** Postgres and Redis, either external or private. */
interface Stores {
  /** The environment, with the private servers' settings filled in. */
  env: NodeJS.ProcessEnv;
  /** Set when the database is the private one. */
  dataFolder: string | undefined;
  keepAlivePipes(): Writable[];
  stop(): Promise<void>;
}

/**
 * Starts a private server for each URL that is unset. `run` needs the data folder to itself. `attach` and `create`
 * share the servers of a running Hookhaul; if there is no database, `attach` fails and `create` makes one.
 */
export async function openStores(purpose: "run" | "attach" | "create"): Promise<Stores> {
  const env = parseEnvironment(process.env);
  if (env.DATABASE_URL && !env.HOOKHAUL_SECRET) {
    throw new StartupError(
      "With DATABASE_URL, also set the master key HOOKHAUL_SECRET: `openssl rand -hex 32` makes one for a new database.",
    );
  }
  const started: Supervised<Server>[] = [];
  const stores: Stores = {
    env: { ...process.env },
    dataFolder: undefined,
    keepAlivePipes: () => started.map(({ current }) => current.keepAlivePipe).filter((pipe) => pipe.writable),
    stop: async () => void (await Promise.all(started.map((server) => server.stop()))),
  };
  if (env.DATABASE_URL && env.REDIS_URL) return stores;

  const folder = openDataFolder(env.HOOKHAUL_DATA_DIR);
  if (purpose === "attach" && !env.DATABASE_URL && !dataMajorVersion(folder)) {
    throw new StartupError(
      `There is no database in ${folder}: set HOOKHAUL_DATA_DIR or DATABASE_URL as you do to start Hookhaul, or make one with \`hookhaul migrate\`.`,
    );
  }
  const locked = await lockDataFolder(folder);
  if (!locked && purpose === "run") {
    throw new StartupError(
      `Hookhaul is already running on the data in ${folder}: stop it, or set another HOOKHAUL_DATA_DIR and PORT.`,
    );
  }
  const { masterKey, postgresPassword, redisPassword } = readOrMakeSecrets(folder);
  const ports = readPorts(folder);

  if (locked) {
    try {
      if (!env.DATABASE_URL) {
        const program = findOrInstall(postgresProgram(dataMajorVersion(folder)));
        if (ports.postgres) await waitForEarlierPostgres(folder, ports.postgres);
        const port = (ports.postgres = await findFreePort(ports.postgres));
        const options = { program, folder, port, password: postgresPassword };
        started.push(await supervise("private Postgres", () => startPostgres(options)));
      }
      if (!env.REDIS_URL) {
        const program = findOrInstall(redisProgram);
        const port = (ports.redis = await findFreePort(ports.redis));
        const options = { program, folder, port, password: redisPassword };
        started.push(await supervise("private Redis", () => startRedis(options)));
      }
      writePorts(folder, ports);
    } catch (error) {
      await stores.stop();
      throw error;
    }
  }

  if (!env.DATABASE_URL && ports.postgres) {
    stores.dataFolder = folder;
    stores.env.DATABASE_URL = postgresUrl(ports.postgres, postgresPassword);
    stores.env.HOOKHAUL_SECRET = env.HOOKHAUL_SECRET ?? masterKey;
  }
  if (!env.REDIS_URL && ports.redis) stores.env.REDIS_URL = redisUrl(ports.redis, redisPassword);
  return stores;
}
