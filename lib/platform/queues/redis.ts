import { isIP } from "node:net";
import { Cluster, Redis, type RedisOptions } from "ioredis";
import { parseRedisUrl } from "./redis-url";

export type RedisClient = Redis | Cluster;

export type RedisConnectionOptions = Pick<
  RedisOptions,
  | "enableOfflineQueue"
  | "autoResendUnfulfilledCommands"
  | "commandTimeout"
  | "maxRetriesPerRequest"
  | "autoResubscribe"
>;

const DISCOVERY_TIMEOUT_MS = 1000;
const SLOTS_REFRESH_MS = 2000;

const retryDelayMs = (tries: number) => Math.min(tries * 100, 1000);

/** A master that has been demoted keeps its connections open. A new connection to the same address reaches the new master. */
const reconnectOnError = ({ message }: Error) => message.includes("READONLY");

/** Node.js sends no SNI unless it is told to, and providers route by it. SNI cannot hold an IP address. */
const sniFor = (host: string) => (isIP(host) ? {} : { servername: host });

/** From the `host:port` of a server that a Sentinel or a cluster has named. */
function addressOf(key: string) {
  const colon = key.lastIndexOf(":");
  return { host: key.slice(0, colon), port: Number(key.slice(colon + 1)) };
}

/** A client that never stops reconnecting, and follows a failover even when the old master hangs instead of closing. */
export function connectRedis(url: string, options: RedisConnectionOptions): RedisClient {
  const { kind, nodes, secure, username, password, masterName, sentinelPassword } = parseRedisUrl(url);
  const tls = secure ? {} : undefined;
  const withTls = (node: (typeof nodes)[number]) => ({ ...node, tls: tls && sniFor(node.host) });
  switch (kind) {
    case "server":
      return new Redis(url, {
        tls: withTls(nodes[0]!).tls,
        retryStrategy: retryDelayMs,
        reconnectOnError,
        ...options,
      });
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
        natMap: (key) => ({ ...addressOf(key), ...sniFor(addressOf(key).host) }),
        failoverDetector: true,
        reconnectOnError,
        sentinelCommandTimeout: DISCOVERY_TIMEOUT_MS,
        retryStrategy: retryDelayMs,
        sentinelRetryStrategy: retryDelayMs,
        sentinelReconnectStrategy: retryDelayMs,
        ...options,
      });
    case "cluster": {
      const { enableOfflineQueue = true, ...nodeOptions } = options;
      return new Cluster(nodes.map(withTls), {
        natMap: (key) => withTls(addressOf(key)),
        enableOfflineQueue,
        clusterRetryStrategy: retryDelayMs,
        slotsRefreshInterval: SLOTS_REFRESH_MS,
        slotsRefreshTimeout: DISCOVERY_TIMEOUT_MS,
        // A caller that wants to fail fast follows a redirection, but does not wait out a failover.
        ...(!enableOfflineQueue && { maxRedirections: 2 }),
        // A certificate is checked against the name, which the default would replace with an address.
        dnsLookup: (host, done) => done(null, host),
        redisOptions: { username, password, tls, ...nodeOptions },
      });
    }
  }
}

/** Inside a script, Redis before 7.2 reports it without the code NOPERM. */
export const isPermissionDenied = ({ message }: Error) =>
  /NOPERM|ACL failure|The user executing the script can't/.test(message);
