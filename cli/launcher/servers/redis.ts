import { join } from "node:path";
import { Redis } from "ioredis";
import { makeServerFolder, writeServerFile } from "./account";
import { LOOPBACK } from "./ports";
import { startServerProcess, type Server, type ServerOptions } from "./server-process";

export const redisUrl = (port: number, password: string) => `redis://:${password}@${LOOPBACK}:${port}`;

/** Redis has only wake-ups, so persistence is off. The password is in a file because `ps` shows arguments. */
export function startRedis({ program, folder, port, password }: ServerOptions): Promise<Server> {
  const home = join(folder, "redis");
  const config = join(home, "redis.conf");
  makeServerFolder(home);
  writeServerFile(config, `bind ${LOOPBACK}\nport ${port}\nrequirepass ${password}\nsave ""\n`);
  const url = redisUrl(port, password);
  return startServerProcess({
    name: "Redis",
    command: [program, config, "--dir", home],
    url,
    stopSignal: "TERM",
    logFile: join(folder, "redis.log"),
    probe: () => redisCommand(url, "PING"),
  });
}

/** Runs one command on a new connection. */
export async function redisCommand(url: string, command: string, ...args: string[]): Promise<unknown> {
  const client = new Redis(url, { retryStrategy: null, commandTimeout: 5000 }).on("error", () => {});
  try {
    return await client.call(command, ...args);
  } finally {
    if (client.status !== "end") client.disconnect();
  }
}
