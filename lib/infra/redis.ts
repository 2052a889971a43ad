import { Cluster, Redis, type RedisOptions } from "ioredis";
import { parseRedisUrl } from "./redis-url";

export type RedisClient = Redis | Cluster;

export type ConnectionOptions = Pick<
  RedisOptions,
  | "enableOfflineQueue"
  | "autoResendUnfulfilledCommands"
  | "commandTimeout"
  | "maxRetriesPerRequest"
  | "autoResubscribe"
>;

const ASK_TIMEOUT_MS = 1000;
const SLOTS_REFRESH_MS = 2000;

const retryDelayMs = (tries: number) => Math.min(tries * 100, 1000);

/** A client that never stops reconnecting, and follows a failover even when the old master hangs instead of closing. */
export function connectRedis(url: string, options: ConnectionOptions): RedisClient {
  const { kind, nodes, secure, username, password, masterName, sentinelPassword } = parseRedisUrl(url);
  const tls = secure ? {} : undefined;
  switch (kind) {
    case "server":
      return new Redis(url, { retryStrategy: retryDelayMs, ...options });
    case "sentinel":
      return new Redis({
        sentinels: nodes,
        name: masterName,
        username,
        password,
        sentinelPassword,
        tls,
        sentinelTLS: tls,
        enableTLSForSentinelMode: secure,
        failoverDetector: true,
        sentinelCommandTimeout: ASK_TIMEOUT_MS,
        retryStrategy: retryDelayMs,
        sentinelRetryStrategy: retryDelayMs,
        sentinelReconnectStrategy: retryDelayMs,
        ...options,
      });
    case "cluster": {
      const { enableOfflineQueue = true, ...ofEachNode } = options;
      return new Cluster(nodes, {
        enableOfflineQueue,
        clusterRetryStrategy: retryDelayMs,
        slotsRefreshInterval: SLOTS_REFRESH_MS,
        slotsRefreshTimeout: ASK_TIMEOUT_MS,
        // A caller that wants to fail fast follows a redirection, but does not wait out a failover.
        ...(!enableOfflineQueue && { maxRedirections: 2 }),
        // A certificate is checked against the name, which the default would replace with an address.
        dnsLookup: (host, done) => done(null, host),
        redisOptions: { username, password, tls, ...ofEachNode },
      });
    }
  }
}
