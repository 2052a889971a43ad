import type { Settings } from "@/lib/platform/config/settings";
import { AddressGuard, type GuardSettings } from "./guard/address-guard";
import { Http1Pool } from "./connections/http1-pool";
import { connectTargetOf } from "./connections/connect-target";
import { Dialer } from "./connections/dialer";
import { DnsCache } from "./dns/dns-cache";
import { egressProxyAt } from "./connections/egress-proxy";
import type { Exchange, OutboundRequest } from "./exchange";
import { Http2Pool } from "./connections/http2-pool";
import { Mirror } from "./mirror";
import { RoundTrip } from "./round-trip";
import type { TargetUrl } from "./target-url";
import { TokenCache } from "./oauth2/token-cache";

/** What is otherwise taken from the machine. */
interface System {
  /** Trusted authorities, in place of Node's. */
  ca?: string;
  /** Holds `hosts` and `resolv.conf`. */
  configFolder?: string;
}

/** The only way out for a request that a tenant can cause. One serves a whole process. */
export class HttpClient {
  readonly tokens = new TokenCache();
  readonly mirror: Mirror | undefined;
  readonly #guard: AddressGuard;
  readonly #dns: DnsCache;
  readonly #pool: Http1Pool;
  readonly #http2: Http2Pool;

  constructor(
    settings: GuardSettings & Pick<Settings, "dnsServers" | "egressProxy" | "mirror">,
    { ca, configFolder = "/etc" }: System = {},
  ) {
    this.#guard = new AddressGuard(settings);
    this.#dns = new DnsCache(settings.dnsServers, configFolder);
    const proxy = settings.egressProxy ? egressProxyAt(settings.egressProxy, ca) : undefined;
    const dialer = new Dialer(this.#guard, this.#dns, proxy, ca);
    this.#pool = new Http1Pool(dialer);
    this.#http2 = new Http2Pool(dialer, this.#pool);
    this.mirror = settings.mirror && new Mirror(settings.mirror.url);
  }

  /** Waits for no other request's reply, however many are under way, and never rejects. */
  send(request: OutboundRequest): Promise<Exchange> {
    const pool = request.http2 && request.origin.startsWith("https:") ? this.#http2 : this.#pool;
    return new Promise((resolve) => new RoundTrip(pool, request, resolve).start());
  }

  /** Why this URL can never be sent to, as far as that shows without DNS. `send` checks the resolved addresses. */
  blockReasonFor(url: TargetUrl): string | null {
    return this.#guard.blockReasonFor(connectTargetOf(url.origin));
  }

  /** Requests that are already on the wire run to their end. */
  async close(): Promise<void> {
    this.#dns.cancelLookups();
    this.#http2.close();
    await Promise.all([this.#pool.close(), this.mirror?.close()]);
  }
}
