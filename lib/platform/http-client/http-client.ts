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

interface SystemOverrides {
  /** Trusted CAs, instead of Node's. */
  ca?: string;
  /** Holds `hosts` and `resolv.conf`. */
  configFolder?: string;
}

/** Every request that a tenant can cause must go through this client. Each process has one instance. */
export class HttpClient {
  readonly tokens = new TokenCache();
  readonly mirror: Mirror | undefined;
  readonly #guard: AddressGuard;
  readonly #dns: DnsCache;
  readonly #http1: Http1Pool;
  readonly #http2: Http2Pool;

  constructor(
    settings: GuardSettings & Pick<Settings, "dnsServers" | "egressProxy" | "mirror">,
    { ca, configFolder = "/etc" }: SystemOverrides = {},
  ) {
    this.#guard = new AddressGuard(settings);
    this.#dns = new DnsCache(settings.dnsServers, configFolder);
    const proxy = settings.egressProxy ? egressProxyAt(settings.egressProxy, ca) : undefined;
    const dialer = new Dialer(this.#guard, this.#dns, proxy, ca);
    this.#http1 = new Http1Pool(dialer);
    this.#http2 = new Http2Pool(dialer, this.#http1);
    this.mirror = settings.mirror && new Mirror(settings.mirror.url);
  }

  /** Never rejects, and never waits for another request's response, however many are in progress. */
  send(request: OutboundRequest): Promise<Exchange> {
    const pool = request.http2 && request.origin.startsWith("https:") ? this.#http2 : this.#http1;
    return new Promise((resolve) => new RoundTrip(pool, request, resolve).start());
  }

  /** Why this URL is blocked, as far as can be known without DNS. `send` checks the resolved addresses. */
  blockReasonFor(url: TargetUrl): string | null {
    return this.#guard.blockReasonFor(connectTargetOf(url.origin));
  }

  /** Requests that are already in flight run to completion. */
  async close(): Promise<void> {
    this.#dns.cancelLookups();
    this.#http2.close();
    await Promise.all([this.#http1.close(), this.mirror?.close()]);
  }
}
