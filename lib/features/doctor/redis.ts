import { once } from "node:events";
import { sql } from "@/lib/platform/database/database";
import { createLog } from "@/lib/platform/telemetry/log";
import { Queues } from "@/lib/platform/queues/queues";
import { isPermissionDenied } from "@/lib/platform/queues/redis";
import { fault, ok, warning, type Check } from "./finding";

const CONNECT_TIMEOUT_MS = 5000;

/** The commands that Hookhaul and BullMQ send, by argument count, which Redis checks before permissions. */
const COMMANDS_BY_ARGUMENT_COUNT = [
  "TIME",
  "DECR EXISTS GET HGETALL INCR LLEN PERSIST PTTL RPOP SCARD SMEMBERS ZCARD ZPOPMIN",
  "BZPOPMIN HDEL HEXISTS HGET HMGET LINDEX LPOS LPUSH PEXPIRE RPOPLPUSH RPUSH SADD SET SREM ZREM ZSCORE",
  "HINCRBY HMSET HSET LRANGE LREM LTRIM XTRIM ZADD ZCOUNT ZRANGE ZRANGEBYSCORE ZREMRANGEBYRANK ZREMRANGEBYSCORE ZREVRANGE ZREVRANGEBYSCORE",
  "XADD",
];

export const checkRedis: Check = async ({ settings, db }) => {
  // Permissions may be limited to this installation's keys. A new database has none yet.
  const [installation] = await db
    .query<{ namespace: string }>(sql`SELECT namespace FROM installation`)
    .catch(() => []);
  const queues = new Queues(
    settings.redisUrl,
    installation?.namespace ?? "doctor",
    createLog("doctor", "silent"),
  );
  try {
    await once(queues.redis, "ready", { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    const info = await queues.redis.info("server").catch(() => "");
    const [, version] = /valkey_version:(\S+)/.exec(info) ?? /redis_version:(\S+)/.exec(info) ?? [];
    if (version && version.localeCompare("6.2", "en", { numeric: true }) < 0) {
      return fault(`${version}: Hookhaul needs 6.2 or later.`);
    }
    const missing = await missingPermissions(queues);
    if (missing.length === 0) return ok(`${version}, and the user has every permission that Hookhaul needs.`);
    return fault(
      `The user of REDIS_URL lacks permissions, so deliveries are delayed. Grant the permissions with ACL SETUSER: ${missing.join(" ")}`,
    );
  } catch (error) {
    return warning(
      `Redis cannot be used (${(error as Error).message}), so deliveries are delayed. ${hintFor(error as Error)}`,
    );
  } finally {
    await queues.close();
  }
};

function hintFor({ message }: Error): string {
  if (message.includes("READONLY")) return "Name the master in REDIS_URL.";
  if (message.includes("certificate"))
    return "Check the host in REDIS_URL, and set a private CA certificate in NODE_EXTRA_CA_CERTS.";
  return "Check REDIS_URL.";
}

/** Tries each command on a scratch key, and returns the ACL rules that would allow those that were denied. */
async function missingPermissions({ redis, prefix }: Queues): Promise<string[]> {
  const key = `${prefix}:doctor`;
  const missing = new Set<string>();
  async function attempt(command: string, ...args: string[]): Promise<boolean> {
    try {
      await redis.call(command.toLowerCase(), ...args);
      return true;
    } catch (thrown) {
      const error = thrown as Error;
      if (error.name !== "ReplyError" || error.message.includes("READONLY")) throw error;
      // Any other error is about the dummy arguments.
      if (!isPermissionDenied(error)) return false;
      const pattern = /channel/.test(error.message) ? `&${prefix}:*` : `~${prefix}:*`;
      missing.add(/to run/.test(error.message) ? `+${command.toLowerCase()}` : pattern);
      return false;
    }
  }

  for (const [count, commands] of COMMANDS_BY_ARGUMENT_COUNT.entries()) {
    for (const command of commands.split(" ")) await attempt(command, ...Array<string>(count).fill(key));
  }
  await attempt("DEL", key);
  await attempt("INFO", "server");
  await attempt("EVAL", "return 1", "1", key);
  await attempt("EVALSHA", "0".repeat(40), "1", key);
  await attempt("MULTI");
  await attempt("EXEC");
  await attempt("PUBLISH", `${prefix}:to:doctor`, "");
  await attempt("SUBSCRIBE", `${prefix}:to:doctor`);
  return [...missing];
}
