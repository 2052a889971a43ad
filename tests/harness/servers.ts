import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { findFreePort } from "@/cli/launcher/servers/ports";
import { startPostgres } from "@/cli/launcher/servers/postgres";
import { postgresProgram, redisProgram } from "@/cli/launcher/servers/programs";
import { redisCommand, startRedis } from "@/cli/launcher/servers/redis";
import type { Server } from "@/cli/launcher/servers/server-process";
import { createTemporaryFolder } from "@/cli/launcher/servers/temporary-folder";
import { createTemplate, type ServerAddresses } from "./databases";
import { signalTree, stillRunning } from "./process-tree";
import { runSql } from "./sql";

export interface ServerControls {
  readonly pid: number;
  /** SIGSTOP for all of its processes: connections stay open and nothing answers. */
  freeze(): void;
  thaw(): void;
  /** SIGKILL for all of its processes. It stays down until `restart`. */
  kill(): Promise<void>;
  /** Kills it if it runs, and starts it on the same port. Postgres keeps its data; Redis comes back empty. */
  restart(): Promise<void>;
  /** Ends every client's connection from the server's side. */
  cutConnections(): Promise<void>;
}

export interface Servers extends ServerAddresses {
  postgres: ServerControls;
  redis: ServerControls & { flush(): Promise<void> };
  stop(): Promise<void>;
}

/** A temporary Postgres and Redis. With `fsync`, Postgres has exactly the settings of `npm start`. */
export async function startServers({ fsync = false, postgresSettings = {} } = {}): Promise<Servers> {
  const folder = await createTemporaryFolder("test");
  const place = async (program: string) => ({
    program,
    folder,
    port: await findFreePort(),
    password: randomBytes(16).toString("hex"),
  });

  const postgresOptions = await place(findOrInstall(postgresProgram()));
  const [postgresUrl, postgres] = await control(
    () =>
      startPostgres(postgresOptions, {
        ...(!fsync && { fsync: "off", max_connections: "300" }),
        ...postgresSettings,
      }),
    (url) =>
      runSql(
        url,
        `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
         WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`,
      ),
  );
  const redisOptions = await place(findOrInstall(redisProgram));
  const [redisUrl, redis] = await control(
    () => startRedis(redisOptions),
    async (url) => {
      for (const type of ["normal", "pubsub"]) await redisCommand(url, "CLIENT", "KILL", "TYPE", type);
    },
  );
  await createTemplate(postgresUrl);

  return {
    postgresUrl,
    redisUrl,
    pgDump: join(dirname(postgresOptions.program), "pg_dump"),
    postgres,
    redis: Object.assign(redis, { flush: async () => void (await redisCommand(redisUrl, "FLUSHALL")) }),
    async stop() {
      await Promise.all([postgres.stop(), redis.stop()]);
      await rm(folder, { recursive: true, force: true });
    },
  };
}

async function control(start: () => Promise<Server>, cut: (url: string) => Promise<unknown>) {
  let server: Server | undefined = await start();
  const { url } = server;
  const signal = (name: NodeJS.Signals) => (server ? signalTree(server.pid, name) : []);
  const controls = {
    get pid() {
      if (!server) throw new Error("This server has been killed.");
      return server.pid;
    },
    freeze: () => void signal("SIGSTOP"),
    thaw: () => void signal("SIGCONT"),
    async kill() {
      const killed = signal("SIGKILL");
      await server?.exited;
      server = undefined;
      while (stillRunning(killed).length > 0) await sleep(20);
    },
    async restart() {
      await controls.kill();
      server = await start();
    },
    cutConnections: async () => void (await cut(url)),
    async stop() {
      controls.thaw();
      await server?.stop();
      server = undefined;
    },
  };
  return [url, controls] as const;
}
