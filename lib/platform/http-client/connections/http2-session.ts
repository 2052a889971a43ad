import { once } from "node:events";
import type { ClientHttp2Session } from "node:http2";
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { IDLE_MS, MAX_AGE_MS, MAX_RESPONSE_HEADER_BYTES, poolKeyOf, type RequestHandler } from "./transport";
import { connectTargetOf, type ConnectTarget } from "./connect-target";
import type { Dial, Dialer } from "./dialer";
import { CONNECT_TIMEOUT_MS, type OutboundError } from "@/lib/platform/http-client/failures";

/** Bodies that wait to be written count against this, and the delivery engine already limits them. */
const SESSION_MEMORY_MB = 1024;

export interface Http2SessionOwner {
  /** Called when the session has no requests and can accept more. */
  markIdle(session: Http2Session): void;
  remove(session: Http2Session): void;
  markHttp1Only(session: Http2Session): void;
}

/** One HTTP/2 connection, from dialing until its last stream has ended. */
export class Http2Session {
  readonly key: string;
  /** Resolves to null if the receiver chose HTTP/1.1. */
  readonly opened: Promise<ClientHttp2Session | null>;
  /** From the receiver's GOAWAY: streams with a higher id were not processed. */
  lastStreamId = Infinity;
  readonly #target: ConnectTarget;
  readonly #dial: Dial;
  readonly #dialing = new AbortController();
  readonly #createdAt = performance.now();
  #socket: Socket | undefined;
  #client: ClientHttp2Session | undefined;
  #requests = 0;
  #streams = 0;
  #retired = false;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    { request, timing }: RequestHandler,
    private readonly dialer: Dialer,
    private readonly pool: Http2SessionOwner,
  ) {
    this.key = poolKeyOf(request);
    this.#target = connectTargetOf(request.origin, request.identity);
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

  /** Until the receiver has sent its stream limit, all requests wait for this connection rather than open another. */
  get hasCapacity(): boolean {
    return !this.#client || this.#requests < this.#limit;
  }

  connectTimeoutAfter(timeoutMs: number): OutboundError | null {
    return this.#client ? null : this.dialer.timeoutError(this.#target, this.#dial, timeoutMs);
  }

  addRequest(): void {
    this.#requests++;
    clearTimeout(this.#idleTimer);
  }

  /** Whether a request that was added may start a stream. */
  acquireStream(): boolean {
    if (this.#retired || this.#streams >= this.#limit) return false;
    this.#streams++;
    return true;
  }

  removeRequest(hadStream: boolean): void {
    this.#requests--;
    if (hadStream) this.#streams--;
    if (this.#retired || performance.now() - this.#createdAt > MAX_AGE_MS) return this.retire();
    if (this.#requests > 0) return;
    this.#idleTimer = setTimeout(() => this.retire(), IDLE_MS);
    this.pool.markIdle(this);
  }

  /** Stops accepting requests, and closes once the current requests finish. */
  retire(): void {
    this.#retired = true;
    this.pool.remove(this);
    if (this.#requests > 0) return;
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
    const abortDial = () => this.#dialing.abort(this.connectTimeoutAfter(CONNECT_TIMEOUT_MS));
    const deadline = setTimeout(abortDial, CONNECT_TIMEOUT_MS);
    try {
      const { connect } = await import("node:http2");
      const socket = (this.#socket = await this.dialer.open(this.#target, this.#dial));
      if ((socket as TLSSocket).alpnProtocol !== "h2") {
        this.pool.markHttp1Only(this);
        this.retire();
        return null;
      }
      const client = connect(this.#target.origin, {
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
      const closedEarly = once(client, "close", { signal }).then(() => Promise.reject(connectionClosed()));
      await Promise.race([once(client, "remoteSettings", { signal }), closedEarly]);
      return (this.#client = client);
    } catch (error) {
      const cause: unknown = signal.aborted ? signal.reason : error;
      this.retire();
      throw cause;
    } finally {
      clearTimeout(deadline);
    }
  }
}

export const connectionClosed = () => Object.assign(new Error("closed"), { code: "ECONNRESET" });
