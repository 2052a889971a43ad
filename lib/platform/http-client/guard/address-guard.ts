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

/** Decides where a request may go. Its sentences name only the host in the URL, never what that resolved to. */
export class AddressGuard {
  readonly #networks: Network[];
  readonly #allowHttp: boolean;
  readonly #ownPorts: number[];

  constructor(settings: GuardSettings) {
    this.#networks = parseNetworks(settings.allowNetworks);
    this.#allowHttp = settings.allowHttp;
    this.#ownPorts = [portOf(settings.databaseUrl, 5432), ...redisPorts(settings.redisUrl)];
  }

  /** What can be said without looking the name up. */
  blockReasonFor(destination: ConnectTarget): string | null {
    const addresses = fixedAddresses(destination.host);
    if (addresses) {
      const refusals = addresses.map((address) => this.#refusalAt(address, destination));
      return refusals.includes(null) ? null : (refusals[0] ?? null);
    }
    if (this.#closesEverywhere(destination.port)) return closedPort(destination.port);
    return destination.secure || this.#allowHttp || this.#networks.length > 0 ? null : PLAIN_HTTP;
  }

  /** The addresses that may be connected to. Throws if there is none. */
  permitted(addresses: string[], destination: ConnectTarget): string[] {
    const refusals = addresses.map((address) => this.#refusalAt(address, destination));
    const permitted = addresses.filter((_, index) => refusals[index] === null);
    if (permitted.length === 0 && refusals[0]) throw new OutboundError("address_blocked", refusals[0]);
    return permitted;
  }

  #refusalAt(address: string, { host, port, secure }: ConnectTarget): string | null {
    const subject = isIP(host) ? `${host} is` : `${host} points to`;
    switch (classifyAddress(address, this.#networks)) {
      case "closed":
        return (
          `${subject} a link-local, cloud metadata or other special address, ` +
          "which HOOKHAUL_ALLOW_NETWORKS cannot open. Use a public address."
        );
      case "private":
        return (
          `${subject} a private or reserved address. ` +
          "Use a public one, or ask the operator to add its network to HOOKHAUL_ALLOW_NETWORKS."
        );
      case "allowed":
        return this.#ownPorts.includes(port) ? closedPort(port) : null;
      case "public":
        if (this.#closesEverywhere(port)) return closedPort(port);
        return secure || this.#allowHttp ? null : PLAIN_HTTP;
    }
  }

  /** A hosted database may have a public address, but one on port 443 must not shut out every receiver. */
  #closesEverywhere(port: number): boolean {
    return this.#ownPorts.includes(port) && !WEB_PORTS.includes(port);
  }
}

function closedPort(port: number): string {
  return `Port ${port} is reserved, and HOOKHAUL_ALLOW_NETWORKS cannot open it. Use another port.`;
}

function portOf(serverUrl: string, usual: number): number {
  const { port, searchParams } = new URL(serverUrl);
  return Number(searchParams.get("port") || port || usual);
}
