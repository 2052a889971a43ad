import { readFile } from "node:fs/promises";
import { isIP } from "node:net";
import { join } from "node:path";
import { codeOf, resourceFailure } from "@/lib/platform/http-client/failures";

/** The addresses of a host that needs no lookup: a literal, or a localhost name (RFC 6761). */
export function fixedAddresses(host: string): string[] | null {
  if (isIP(host)) return [host];
  return /(^|\.)localhost\.?$/.test(host) ? ["127.0.0.1", "::1"] : null;
}

export interface SystemResolverConfig {
  hosts: Map<string, string[]>;
  searchDomains: string[];
}

/** What the system's resolver would consult besides DNS itself. */
export async function readSystemResolverConfig(folder: string): Promise<SystemResolverConfig> {
  const [hostLines, resolverLines] = await Promise.all([
    readWords(join(folder, "hosts")),
    readWords(join(folder, "resolv.conf")),
  ]);
  const hosts = new Map<string, string[]>();
  for (const [address = "", ...names] of hostLines) {
    if (!isIP(address)) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  const search = resolverLines.findLast(([keyword]) => keyword === "search" || keyword === "domain");
  return { hosts, searchDomains: search?.slice(1).filter((domain) => domain !== ".") ?? [] };
}

async function readWords(path: string): Promise<string[][]> {
  const text = await readFile(path, "utf8").catch((error: unknown) => {
    if (resourceFailure(codeOf(error))) throw error;
    // A minimal container may have neither file.
    return "";
  });
  return text.split("\n").map((line) =>
    line
      .replace(/[#;].*/s, "")
      .trim()
      .toLowerCase()
      .split(/\s+/),
  );
}

/** The names to query, in order. A name with a dot is tried unchanged first, whatever `ndots` says: most are public. */
export function candidateNames(host: string, searchDomains: string[]): string[] {
  if (host.endsWith(".")) return [host];
  const searched = searchDomains.map((domain) => `${host}.${domain}`);
  return host.includes(".") ? [host, ...searched] : [...searched, host];
}
