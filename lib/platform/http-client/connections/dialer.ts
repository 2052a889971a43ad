import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { connect as connectTls, createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import type { AddressGuard } from "@/lib/platform/http-client/guard/address-guard";
import { poolKeyOf } from "./transport";
import { certificateFailure } from "@/lib/platform/http-client/certificate-failure";
import type { ConnectTarget } from "./connect-target";
import type { DnsCache } from "@/lib/platform/http-client/dns/dns-cache";
import { proxyTimeout, type EgressProxy } from "./egress-proxy";
import type { Timing } from "@/lib/platform/http-client/exchange";
import {
  codeOf,
  CONNECT_TIMEOUT_MS,
  connectTimeout,
  nameServerFailure,
  OutboundError,
  type ConnectPhase,
} from "@/lib/platform/http-client/failures";
import { connectToAny, openDirectly } from "./happy-eyeballs";
import type { HealthCheck } from "@/lib/platform/http-client/health-check";
import { contextOptionsOf, pinnedTo, type TlsIdentity } from "@/lib/platform/http-client/tls-identity";

/** One attempt to open a socket, which its owner can observe and abort. */
export interface Dial {
  phase: ConnectPhase;
  readonly timing: Timing;
  /** The timeout of the request that needs the socket. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  readonly offersHttp2?: boolean;
}

/** Opens sockets, and only to addresses that the address guard permits. */
export class Dialer {
  // A resumed session presents no certificate, so new tickets must not postpone the next full handshake.
  readonly #sessions = new LRUCache<string, Buffer>({
    maxSize: 32 * 1024 * 1024,
    sizeCalculation: (session) => session.length,
    ttl: 3_600_000,
    noUpdateTTL: true,
  });
  readonly #contexts = new LRUCache<string, SecureContext>({ max: 2000 });

  constructor(
    private readonly guard: AddressGuard,
    private readonly dns: DnsCache,
    private readonly proxy: EgressProxy | undefined,
    /** Trusted CAs, instead of Node's. */
    private readonly ca: string | undefined,
  ) {}

  open(target: ConnectTarget, dial: Dial): Promise<Socket> {
    // Checked halfway to the deadline, so that `timeoutError` can tell an internal outage from an unresponsive receiver.
    const halfway = Math.min(dial.timeoutMs, CONNECT_TIMEOUT_MS) / 2;
    const check = setTimeout(() => void this.#healthCheckFor(dial)?.run(), halfway);
    return this.#open(target, dial).finally(() => clearTimeout(check));
  }

  timeoutError({ host }: ConnectTarget, dial: Dial, timeoutMs: number): OutboundError {
    if (!this.#healthCheckFor(dial)?.isDown) return connectTimeout(dial.phase, host, timeoutMs);
    return dial.phase === "dns" ? nameServerFailure() : proxyTimeout();
  }

  #healthCheckFor({ phase }: Dial): HealthCheck | undefined {
    if (phase === "dns") return this.dns.health;
    return phase === "tcp" ? this.proxy?.health : undefined;
  }

  async #resolve(host: string): Promise<string[]> {
    try {
      return await this.dns.resolve(host);
    } catch (error) {
      const { type } = error as OutboundError;
      if (type === "dns_failure") await this.dns.health.run();
      const mayBeNameServer = type === "dns_failure" || type === "connect_timeout";
      throw mayBeNameServer && this.dns.health.isDown ? nameServerFailure() : error;
    }
  }

  async #open(target: ConnectTarget, dial: Dial): Promise<Socket> {
    const blockReason = this.guard.blockReasonFor(target);
    if (blockReason) throw new OutboundError("address_blocked", blockReason);

    let lapStart = performance.now();
    const lap = () => {
      const from = lapStart;
      lapStart = performance.now();
      return Math.round(lapStart - from);
    };

    const addresses = await this.#resolve(target.host);
    dial.signal.throwIfAborted();
    if (!isIP(target.host)) dial.timing.dns_ms = lap();

    dial.phase = "tcp";
    const socket = await connectToAny(
      this.proxy?.open ?? openDirectly,
      this.guard.permitted(addresses, target),
      target.port,
      dial.signal,
    );
    dial.timing.connect_ms = lap();
    if (!target.secure) return socket;

    dial.phase = "tls";
    const session = this.#sessions.get(poolKeyOf(target));
    try {
      const secured = await this.#handshake(socket, target, dial, session);
      dial.timing.tls_ms = lap();
      return secured;
    } catch (error) {
      socket.destroy();
      // Some servers that request client certificates issue session tickets, and then fail to resume them.
      if (session && codeOf(error).startsWith("ERR_SSL_")) return this.#open(target, dial);
      throw error;
    }
  }

  async #handshake(plain: Socket, target: ConnectTarget, dial: Dial, session?: Buffer): Promise<Socket> {
    const { host, identity } = target;
    const key = poolKeyOf(target);
    const pins = identity?.tls.pin_sha256;
    const socket = connectTls({
      socket: plain,
      host,
      servername: isIP(host) ? undefined : host.replace(/\.$/, ""),
      secureContext: this.#contextFor(identity),
      session,
      ALPNProtocols: dial.offersHttp2 ? ["h2", "http/1.1"] : ["http/1.1"],
      ...(pins && { checkServerIdentity: pinnedTo([pins].flat()) }),
      // Rejected below instead, before any data is sent, while the certificate can still be read for the error message.
      rejectUnauthorized: false,
    });
    socket.on("error", () => socket.destroy());
    socket.on("session", (next) => {
      if (socket.authorized) this.#sessions.set(key, next);
    });
    try {
      await once(socket, "secureConnect", { signal: dial.signal });
      if (!socket.authorized) throw certificateFailure(socket, target);
      return socket;
    } catch (error) {
      this.#sessions.delete(key);
      socket.destroy();
      throw error;
    }
  }

  /** A context holds keys and CAs but no sessions, so all identities without a client certificate or CA share a context. */
  #contextFor(identity: TlsIdentity | undefined): SecureContext {
    const custom = identity?.tls.ca || identity?.tls.client_cert ? identity : undefined;
    const id = custom?.id ?? "";
    const context =
      this.#contexts.get(id) ??
      createSecureContext({
        ca: this.ca,
        minVersion: "TLSv1.2",
        ...(custom && contextOptionsOf(custom.tls)),
      });
    this.#contexts.set(id, context);
    return context;
  }
}
