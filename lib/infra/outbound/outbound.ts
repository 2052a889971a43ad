import type { Settings } from "@/lib/infra/settings";
import { AddressGuard, type GuardSettings } from "./address-guard";
import { ConnectionPool } from "./connection-pool";
import { destinationOf } from "./destination";
import { Dialer } from "./dialer";
import { DnsCache } from "./dns-cache";
import { egressProxyAt } from "./egress-proxy";
import type { Exchange, OutboundRequest } from "./exchange";
import { Http2Pool } from "./http2-pool";
import { Mirror } from "./mirror";
import { RoundTrip } from "./round-trip";
import type { TargetUrl } from "./target-url";
import { TokenCache } from "./token-cache";

/** What is otherwise taken from the machine. */
interface System {
  /** Trusted authorities, in place of Node's. */
  ca?: string;
  /** Holds `hosts` and `resolv.conf`. */
  configFolder?: string;
}

/** The only way out for a request that a tenant can cause. One serves a whole process. */
export class Outbound {
  readonly tokens = new TokenCache();
  readonly mirror: Mirror | undefined;
  readonly #guard: AddressGuard;
  readonly #dns: DnsCache;
  readonly #pool: ConnectionPool;
  readonly #http2: Http2Pool;

  constructor(
    settings: GuardSettings & Pick<Settings, "dnsServers" | "egressProxy" | "mirror">,
    { ca, configFolder = "/etc" }: System = {},
  ) {
    this.#guard = new AddressGuard(settings);
    this.#dns = new DnsCache(settings.dnsServers, configFolder);
    const proxy = settings.egressProxy ? egressProxyAt(settings.egressProxy, ca) : undefined;
    const dialer = new Dialer(this.#guard, this.#dns, proxy, ca);
    this.#pool = new ConnectionPool(dialer);
    this.#http2 = new Http2Pool(dialer, this.#pool);
    this.mirror = settings.mirror && new Mirror(settings.mirror.url);
  }

  /** Waits for no other request's reply, however many are under way, and never rejects. */
  send(request: OutboundRequest): Promise<Exchange> {
    const pool = request.http2 && request.origin.startsWith("https:") ? this.#http2 : this.#pool;
    return new Promise((resolve) => new RoundTrip(pool, request, resolve).start());
  }

  /** Why this URL can never be sent to, as far as that shows without DNS. `send` checks the resolved addresses. */
  refusalOf(url: TargetUrl): string | null {
    return this.#guard.refusalOf(destinationOf(url.origin));
  }

  /** Requests that are already on the wire run to their end. */
  async close(): Promise<void> {
    this.#dns.cancelLookups();
    this.#http2.close();
    await Promise.all([this.#pool.close(), this.mirror?.close()]);
  }
}
