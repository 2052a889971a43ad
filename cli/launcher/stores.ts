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

/** Postgres and Redis, be they the operator's own or private ones. */
interface Stores {
  /** The environment, with the private servers' settings filled in. */
  env: NodeJS.ProcessEnv;
  /** Set when the database is the private one. */
  dataFolder: string | undefined;
  lifelines(): Writable[];
  stop(): Promise<void>;
}

/**
 * Starts a private server for each URL that is unset. A `visit` shares the servers of a running
 * Hookhaul, and makes no new database. `prepare` shares them too, and makes one if there is none.
 */
export async function openStores(purpose: "run" | "visit" | "prepare"): Promise<Stores> {
  const given = parseEnvironment(process.env);
  if (given.DATABASE_URL && !given.HOOKHAUL_SECRET) {
    throw new StartupError(
      "With DATABASE_URL, also set the master key HOOKHAUL_SECRET: `openssl rand -hex 32` makes one for a new database.",
    );
  }
  const started: Supervised<Server>[] = [];
  const stores: Stores = {
    env: { ...process.env },
    dataFolder: undefined,
    lifelines: () => started.map(({ current }) => current.keepAlivePipe).filter((pipe) => pipe.writable),
    stop: async () => void (await Promise.all(started.map((server) => server.stop()))),
  };
  if (given.DATABASE_URL && given.REDIS_URL) return stores;

  const folder = openDataFolder(given.HOOKHAUL_DATA_DIR);
  if (purpose === "visit" && !given.DATABASE_URL && !dataMajorVersion(folder)) {
    throw new StartupError(
      `There is no database in ${folder}: set HOOKHAUL_DATA_DIR or DATABASE_URL as you do to start Hookhaul, or make one with \`hookhaul migrate\`.`,
    );
  }
  const claimed = await lockDataFolder(folder);
  if (!claimed && purpose === "run") {
    throw new StartupError(
      `Hookhaul is already running on the data in ${folder}: stop it, or set another HOOKHAUL_DATA_DIR and PORT.`,
    );
  }
  const { masterKey, postgresPassword, redisPassword } = readOrMakeSecrets(folder);
  const ports = readPorts(folder);

  if (claimed) {
    try {
      if (!given.DATABASE_URL) {
        const program = findOrInstall(postgresProgram(dataMajorVersion(folder)));
        if (ports.postgres) await waitForEarlierPostgres(folder, ports.postgres);
        const port = (ports.postgres = await findFreePort(ports.postgres));
        const options = { program, folder, port, password: postgresPassword };
        started.push(await supervise("private Postgres", () => startPostgres(options)));
      }
      if (!given.REDIS_URL) {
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

  if (!given.DATABASE_URL && ports.postgres) {
    stores.dataFolder = folder;
    stores.env.DATABASE_URL = postgresUrl(ports.postgres, postgresPassword);
    stores.env.HOOKHAUL_SECRET = given.HOOKHAUL_SECRET ?? masterKey;
  }
  if (!given.REDIS_URL && ports.redis) stores.env.REDIS_URL = redisUrl(ports.redis, redisPassword);
  return stores;
}
