import { buildProcesses } from "@/scripts/steps";
import { NO_AWS_IDENTITY } from "./processes";
import { addToPath } from "./programs";
import { SHARED_SERVERS_VARIABLE } from "./databases";
import { startServers } from "./servers";

/** Vitest runs this once, before it starts the workers that inherit the variable. */
export default async function setUp(): Promise<() => Promise<void>> {
  Object.assign(process.env, NO_AWS_IDENTITY);
  addToPath("curl", "jq", "ps");
  await buildProcesses();
  const { postgresUrl, redisUrl, pgDump, stop } = await startServers();
  process.env[SHARED_SERVERS_VARIABLE] = JSON.stringify({ postgresUrl, redisUrl, pgDump });
  return stop;
}
