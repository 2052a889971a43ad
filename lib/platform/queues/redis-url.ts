import { z } from "zod";

const DEFAULT_PORTS = { server: 6379, cluster: 6379, sentinel: 26379 };

export const redisUrl = z
  .url({
    protocol: /^rediss?(\+sentinel|\+cluster)?$/,
    abort: true,
    error:
      "Give a URL such as redis://host:6379, redis+sentinel://host:26379/mymaster?node=other:26379 or redis+cluster://host:6379.",
  })
  .superRefine((url, context) => {
    try {
      parseRedisUrl(url);
    } catch (error) {
      context.addIssue((error as Error).message);
    }
  });

/** Errors say how to fix the URL, and never quote it, since it may contain a password. */
export function parseRedisUrl(text: string) {
  const url = new URL(text);
  const [scheme, kind = "server"] = url.protocol.slice(0, -1).split("+") as [
    string,
    ("sentinel" | "cluster")?,
  ];
  const path = decoded(url.pathname.slice(1));
  if (kind !== "server") {
    const known = kind === "sentinel" ? ["node", "sentinel_password"] : ["node"];
    if ([...url.searchParams.keys()].some((name) => !known.includes(name))) {
      throw new Error(`After the "?", give only ${known.join(" and ")}.`);
    }
    if (kind === "sentinel" && !/^[^/]+$/.test(path)) {
      throw new Error("Give the master's name as the path, as in redis+sentinel://host:26379/mymaster.");
    }
    if (kind === "cluster" && path)
      throw new Error("Leave out the path, since a cluster has only one database.");
  }
  return {
    kind,
    nodes: [url.host, ...url.searchParams.getAll("node")].map((node) => parseNode(node, DEFAULT_PORTS[kind])),
    secure: scheme === "rediss",
    username: decoded(url.username) || undefined,
    password: decoded(url.password) || undefined,
    masterName: path,
    sentinelPassword: url.searchParams.get("sentinel_password") ?? undefined,
  } as const;
}

/** The ports that the URL names, and the default port of the servers behind Sentinels. */
export function redisPorts(url: string): number[] {
  const { kind, nodes } = parseRedisUrl(url);
  return [...nodes.map(({ port }) => port), ...(kind === "sentinel" ? [DEFAULT_PORTS.server] : [])];
}

function parseNode(node: string, defaultPort: number) {
  if (!/^[^\s,/@]+$/.test(node) || !URL.canParse(`redis://${node}`)) {
    throw new Error('Give one host before the path, and each of the others as node=host:port after a "?".');
  }
  const { hostname, port } = new URL(`redis://${node}`);
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || defaultPort) };
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new Error("Write each % in the password as %25.");
  }
}
