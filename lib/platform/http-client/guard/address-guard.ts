import { isIP } from "node:net";
import { redisPorts } from "@/lib/platform/queues/redis-url";
import type { Settings } from "@/lib/platform/config/settings";
import { classifyAddress, parseNetworks, type Network } from "./address-class";
import type { ConnectTarget } from "@/lib/platform/http-client/connections/connect-target";
import { OutboundError } from "@/lib/platform/http-client/failures";
import { fixedAddresses } from "@/lib/platform/http-client/dns/system-resolver-config";

export type GuardSettings = Pick<Settings, "allowNetworks" | "allowHttp" | "databaseUrl" | "redisUrl">;

const WEB_PORTS = [80, 443];

const PLAIN_HTTP =
  "Plain HTTP is not allowed. Use an https:// URL, or ask the operator to set HOOKHAUL_ALLOW_HTTP " +
  "(for a public host) or HOOKHAUL_ALLOW_NETWORKS (for a private one).";

/** Decides where a request may go. Messages name only the host in the URL, never what that resolved to. */
export class AddressGuard {
  readonly #networks: Network[];
  readonly #allowHttp: boolean;
  readonly #databasePorts: number[];

  constructor(settings: GuardSettings) {
    this.#networks = parseNetworks(settings.allowNetworks);
    this.#allowHttp = settings.allowHttp;
    this.#databasePorts = [portOf(settings.databaseUrl, 5432), ...redisPorts(settings.redisUrl)];
  }

  /** The checks that need no DNS lookup. */
  blockReasonFor(target: ConnectTarget): string | null {
    const addresses = fixedAddresses(target.host);
    if (addresses) {
      const reasons = addresses.map((address) => this.#blockReasonAt(address, target));
      return reasons.includes(null) ? null : (reasons[0] ?? null);
    }
    if (this.#isReservedOnAllHosts(target.port)) return reservedPortMessage(target.port);
    return target.secure || this.#allowHttp || this.#networks.length > 0 ? null : PLAIN_HTTP;
  }

  /** The addresses that may be connected to. Throws if there is none. */
  permitted(addresses: string[], target: ConnectTarget): string[] {
    const reasons = addresses.map((address) => this.#blockReasonAt(address, target));
    const permitted = addresses.filter((_, index) => reasons[index] === null);
    if (permitted.length === 0 && reasons[0]) throw new OutboundError("address_blocked", reasons[0]);
    return permitted;
  }

  #blockReasonAt(address: string, { host, port, secure }: ConnectTarget): string | null {
    const subject = isIP(host) ? `${host} is` : `${host} points to`;
    switch (classifyAddress(address, this.#networks)) {
      case "blocked":
        return (
          `${subject} a link-local, cloud metadata or other special address, ` +
          "which HOOKHAUL_ALLOW_NETWORKS cannot allow. Use a public address."
        );
      case "private":
        return (
          `${subject} a private or reserved address. ` +
          "Use a public address, or ask the operator to add its network to HOOKHAUL_ALLOW_NETWORKS."
        );
      case "allowed":
        return this.#databasePorts.includes(port) ? reservedPortMessage(port) : null;
      case "public":
        if (this.#isReservedOnAllHosts(port)) return reservedPortMessage(port);
        return secure || this.#allowHttp ? null : PLAIN_HTTP;
    }
  }

  /** A hosted database may have a public address, but a database on port 443 must not block every receiver. */
  #isReservedOnAllHosts(port: number): boolean {
    return this.#databasePorts.includes(port) && !WEB_PORTS.includes(port);
  }
}

function reservedPortMessage(port: number): string {
  return `Port ${port} is reserved, and HOOKHAUL_ALLOW_NETWORKS cannot allow it. Use another port.`;
}

function portOf(serverUrl: string, defaultPort: number): number {
  const { port, searchParams } = new URL(serverUrl);
  return Number(searchParams.get("port") || port || defaultPort);
}
