import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import { connect as connectTls, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import type { AddressGuard } from "./address-guard";
import { certificateFailure } from "./certificate-failure";
import type { Destination } from "./destination";
import type { DnsCache } from "./dns-cache";
import type { Timing } from "./exchange";
import { OutboundError, type ConnectPhase } from "./failures";
import { connectToAny } from "./happy-eyeballs";

/** One opening of a socket, which its owner can watch and abort. */
export interface Dial {
  phase: ConnectPhase;
  readonly timing: Timing;
  readonly signal: AbortSignal;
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

  constructor(
    private readonly guard: AddressGuard,
    private readonly dns: DnsCache,
    private readonly secureContext: SecureContext,
  ) {}

  async open(destination: Destination, dial: Dial): Promise<Socket> {
    const refusal = this.guard.refusalOf(destination);
    if (refusal) throw new OutboundError("address_blocked", refusal);

    let lapStart = performance.now();
    const lap = () => {
      const from = lapStart;
      lapStart = performance.now();
      return Math.round(lapStart - from);
    };

    const addresses = await this.dns.resolve(destination.host);
    dial.signal.throwIfAborted();
    if (!isIP(destination.host)) dial.timing.dns_ms = lap();

    dial.phase = "tcp";
    const socket = await connectToAny(
      this.guard.permitted(addresses, destination),
      destination.port,
      dial.signal,
    );
    dial.timing.connect_ms = lap();
    if (!destination.secure) return socket;

    dial.phase = "tls";
    const secured = await this.#handshake(socket, destination, dial.signal);
    dial.timing.tls_ms = lap();
    return secured;
  }

  async #handshake(plain: Socket, { origin, host }: Destination, signal: AbortSignal): Promise<Socket> {
    const socket = connectTls({
      socket: plain,
      host,
      servername: isIP(host) ? undefined : host.replace(/\.$/, ""),
      secureContext: this.secureContext,
      session: this.#sessions.get(origin),
      ALPNProtocols: ["http/1.1"],
      // Refused below instead, before a byte is sent, while the certificate can still be read to say what is wrong.
      rejectUnauthorized: false,
    });
    socket.on("error", () => socket.destroy());
    socket.on("session", (session) => {
      if (socket.authorized) this.#sessions.set(origin, session);
    });
    try {
      await once(socket, "secureConnect", { signal });
      if (!socket.authorized) throw certificateFailure(socket, host);
      return socket;
    } catch (error) {
      this.#sessions.delete(origin);
      socket.destroy();
      throw error;
    }
  }
}
