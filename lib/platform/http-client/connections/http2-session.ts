import { once } from "node:events";
import type { ClientHttp2Session } from "node:http2";
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { IDLE_MS, MAX_AGE_MS, MAX_RESPONSE_HEADER_BYTES, poolKeyOf, type RequestHandler } from "./transport";
import { connectTargetOf, type ConnectTarget } from "./connect-target";
import type { Dial, Dialer } from "./dialer";
import { CONNECT_TIMEOUT_MS, type OutboundError } from "@/lib/platform/http-client/failures";

/** Bodies that wait to be written count against this, and the engine has bounded those already. */
const SESSION_MEMORY_MB = 1024;

export interface Http2SessionOwner {
  /** It carries no request, and can take more. */
  rest(session: Http2Session): void;
  forget(session: Http2Session): void;
  noteNoHttp2(session: Http2Session): void;
}

/** One HTTP/2 connection, from dialling until its last stream has ended. */
export class Http2Session {
  readonly key: string;
  /** Gives null if the receiver chose HTTP/1.1. */
  readonly opened: Promise<ClientHttp2Session | null>;
  /** Streams past this one were not processed, says the receiver's GOAWAY. */
  lastStreamId = Infinity;
  readonly #destination: ConnectTarget;
  readonly #dial: Dial;
  readonly #dialing = new AbortController();
  readonly #createdAt = performance.now();
  #socket: Socket | undefined;
  #client: ClientHttp2Session | undefined;
  #users = 0;
  #streams = 0;
  #retired = false;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    { request, timing }: RequestHandler,
    private readonly dialer: Dialer,
    private readonly keeper: Http2SessionOwner,
  ) {
    this.key = poolKeyOf(request);
    this.#destination = connectTargetOf(request.origin, request.identity);
    this.#dial = {
      phase: "dns",
      timing,
      timeoutMs: request.timeoutMs,
      signal: this.#dialing.signal,
      offersHttp2: true,
    };
    this.opened = this.#open();
  }

  get isOpen(): boolean {
    return this.#client !== undefined;
  }

  /** Until the receiver has named its limit, everybody waits for this connection rather than open another. */
  get hasRoom(): boolean {
    return !this.#client || this.#users < this.#limit;
  }

  connectTimeoutAfter(timeoutMs: number): OutboundError | null {
    return this.#client ? null : this.dialer.timeoutError(this.#destination, this.#dial, timeoutMs);
  }

  enter(): void {
    this.#users++;
    clearTimeout(this.#idleTimer);
  }

  /** Whether one who has entered may start a stream. */
  takeStream(): boolean {
    if (this.#retired || this.#streams >= this.#limit) return false;
    this.#streams++;
    return true;
  }

  leave(hadStream: boolean): void {
    this.#users--;
    if (hadStream) this.#streams--;
    if (this.#retired || performance.now() - this.#createdAt > MAX_AGE_MS) return this.retire();
    if (this.#users > 0) return;
    this.#idleTimer = setTimeout(() => this.retire(), IDLE_MS);
    this.keeper.rest(this);
  }

  /** Takes no more requests, and closes once those that it has are over. */
  retire(): void {
    this.#retired = true;
    this.keeper.forget(this);
    if (this.#users > 0) return;
    clearTimeout(this.#idleTimer);
    this.#dialing.abort();
    this.#client?.destroy();
    this.#socket?.destroy();
  }

  get #limit(): number {
    return Math.max(this.#client?.remoteSettings.maxConcurrentStreams ?? 1, 1);
  }

  async #open(): Promise<ClientHttp2Session | null> {
    const { signal } = this.#dial;
    const giveUp = () => this.#dialing.abort(this.connectTimeoutAfter(CONNECT_TIMEOUT_MS));
    const limit = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
    try {
      const { connect } = await import("node:http2");
      const socket = (this.#socket = await this.dialer.open(this.#destination, this.#dial));
      if ((socket as TLSSocket).alpnProtocol !== "h2") {
        this.keeper.noteNoHttp2(this);
        this.retire();
        return null;
      }
      const client = connect(this.#destination.origin, {
        createConnection: () => socket,
        maxSessionMemory: SESSION_MEMORY_MB,
        settings: { enablePush: false, maxHeaderListSize: MAX_RESPONSE_HEADER_BYTES },
      });
      client.on("goaway", (_code, lastStreamId) => {
        this.lastStreamId = lastStreamId;
        this.retire();
      });
      // Each stream gets the error too.
      client.on("error", () => this.retire()).on("close", () => this.retire());
      const hungUp = once(client, "close", { signal }).then(() => Promise.reject(connectionClosed()));
      await Promise.race([once(client, "remoteSettings", { signal }), hungUp]);
      return (this.#client = client);
    } catch (error) {
      const cause: unknown = signal.aborted ? signal.reason : error;
      this.retire();
      throw cause;
    } finally {
      clearTimeout(limit);
    }
  }
}

export const connectionClosed = () => Object.assign(new Error("closed"), { code: "ECONNRESET" });
