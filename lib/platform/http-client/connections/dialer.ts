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

/** One opening of a socket, which its owner can watch and abort. */
export interface Dial {
  phase: ConnectPhase;
  readonly timing: Timing;
  /** Of the request that it is for. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  readonly offersHttp2?: boolean;
}

/** Opens sockets, only ever to addresses that the guard has passed. */
export class Dialer {
  // A resumed session shows no certificate, so new tickets must not put off the next full handshake.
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
    /** Trusted authorities, in place of Node's. */
    private readonly ca: string | undefined,
  ) {}

  open(destination: ConnectTarget, dial: Dial): Promise<Socket> {
    // Halfway to the deadline, so that `timeoutError` knows whose silence it was.
    const halfway = Math.min(dial.timeoutMs, CONNECT_TIMEOUT_MS) / 2;
    const check = setTimeout(() => void this.#healthCheckFor(dial)?.run(), halfway);
    return this.#open(destination, dial).finally(() => clearTimeout(check));
  }

  /** The error for a dial that has run out of time. */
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
      const isInDoubt = type === "dns_failure" || type === "connect_timeout";
      throw isInDoubt && this.dns.health.isDown ? nameServerFailure() : error;
    }
  }

  async #open(destination: ConnectTarget, dial: Dial): Promise<Socket> {
    const refusal = this.guard.blockReasonFor(destination);
    if (refusal) throw new OutboundError("address_blocked", refusal);

    let lapStart = performance.now();
    const lap = () => {
      const from = lapStart;
      lapStart = performance.now();
      return Math.round(lapStart - from);
    };

    const addresses = await this.#resolve(destination.host);
    dial.signal.throwIfAborted();
    if (!isIP(destination.host)) dial.timing.dns_ms = lap();

    dial.phase = "tcp";
    const socket = await connectToAny(
      this.proxy?.open ?? openDirectly,
      this.guard.permitted(addresses, destination),
      destination.port,
      dial.signal,
    );
    dial.timing.connect_ms = lap();
    if (!destination.secure) return socket;

    dial.phase = "tls";
    const session = this.#sessions.get(poolKeyOf(destination));
    try {
      const secured = await this.#handshake(socket, destination, dial, session);
      dial.timing.tls_ms = lap();
      return secured;
    } catch (error) {
      socket.destroy();
      // Some servers that ask for client certificates hand out sessions, and then fail when one comes back.
      if (session && codeOf(error).startsWith("ERR_SSL_")) return this.#open(destination, dial);
      throw error;
    }
  }

  async #handshake(plain: Socket, destination: ConnectTarget, dial: Dial, session?: Buffer): Promise<Socket> {
    const { host, identity } = destination;
    const key = poolKeyOf(destination);
    const pins = identity?.tls.pin_sha256;
    const socket = connectTls({
      socket: plain,
      host,
      servername: isIP(host) ? undefined : host.replace(/\.$/, ""),
      secureContext: this.#contextFor(identity),
      session,
      ALPNProtocols: dial.offersHttp2 ? ["h2", "http/1.1"] : ["http/1.1"],
      ...(pins && { checkServerIdentity: pinnedTo([pins].flat()) }),
      // Refused below instead, before a byte is sent, while the certificate can still be read to say what is wrong.
      rejectUnauthorized: false,
    });
    socket.on("error", () => socket.destroy());
    socket.on("session", (next) => {
      if (socket.authorized) this.#sessions.set(key, next);
    });
    try {
      await once(socket, "secureConnect", { signal: dial.signal });
      if (!socket.authorized) throw certificateFailure(socket, destination);
      return socket;
    } catch (error) {
      this.#sessions.delete(key);
      socket.destroy();
      throw error;
    }
  }

  /** A context holds keys and authorities but no sessions, so those who have neither can all use one. */
  #contextFor(identity: TlsIdentity | undefined): SecureContext {
    const own = identity?.tls.ca || identity?.tls.client_cert ? identity : undefined;
    const id = own?.id ?? "";
    const context =
      this.#contexts.get(id) ??
      createSecureContext({ ca: this.ca, minVersion: "TLSv1.2", ...(own && contextOptionsOf(own.tls)) });
    this.#contexts.set(id, context);
    return context;
  }
}
