import { createSecureContext } from "node:tls";
import type { Settings } from "@/lib/infra/settings";
import { AddressGuard, type GuardSettings } from "./address-guard";
import { ConnectionPool } from "./connection-pool";
import { destinationOf } from "./destination";
import { Dialer } from "./dialer";
import { DnsCache } from "./dns-cache";
import type { Exchange, OutboundRequest } from "./exchange";
import { RoundTrip } from "./round-trip";
import type { TargetUrl } from "./target-url";

/** What is otherwise taken from the machine. */
interface System {
  /** Trusted authorities, in place of Node's. */
  ca?: string;
  /** Holds `hosts` and `resolv.conf`. */
  configFolder?: string;
}

/** The only way out for a request that a tenant can cause. One serves a whole process. */
export class Outbound {
  readonly #guard: AddressGuard;
  readonly #dns: DnsCache;
  readonly #pool: ConnectionPool;

  constructor(
    settings: GuardSettings & Pick<Settings, "dnsServers">,
    { ca, configFolder = "/etc" }: System = {},
  ) {
    this.#guard = new AddressGuard(settings);
    this.#dns = new DnsCache(settings.dnsServers, configFolder);
    const secureContext = createSecureContext({ ca, minVersion: "TLSv1.2" });
    this.#pool = new ConnectionPool(new Dialer(this.#guard, this.#dns, secureContext));
  }

  /** Starts at once, however many are under way, and never rejects. */
  send(request: OutboundRequest): Promise<Exchange> {
    return new Promise((resolve) => new RoundTrip(this.#pool, request, resolve).start());
  }

  /** Why this URL can never be sent to, as far as that shows without DNS. `send` checks the resolved addresses. */
  refusalOf(url: TargetUrl): string | null {
    return this.#guard.refusalOf(destinationOf(url.origin));
  }

  /** Requests that are already on the wire run to their end. */
  close(): Promise<void> {
    this.#dns.cancelLookups();
    return this.#pool.close();
  }
}
