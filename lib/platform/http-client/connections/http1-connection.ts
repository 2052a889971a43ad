import { Client, type buildConnector } from "undici";
import {
  IDLE_MS,
  MAX_AGE_MS,
  MAX_RESPONSE_HEADER_BYTES,
  poolKeyOf,
  type Transport,
  type RequestHandler,
} from "./transport";
import { connectTargetOf, type ConnectTarget } from "./connect-target";
import type { Dial, Dialer } from "./dialer";
import type { OutboundRequest } from "@/lib/platform/http-client/exchange";
import { CONNECT_TIMEOUT_MS, type OutboundError } from "@/lib/platform/http-client/failures";

export interface Http1ConnectionOwner {
  release(connection: Http1Connection, now: number): void;
  /** Called when the socket has opened or failed to open. */
  dialEnded(connection: Http1Connection): void;
  dropIfIdle(connection: Http1Connection): void;
}

/** One socket that carries one request at a time, so that nothing ever queues inside undici. */
export class Http1Connection implements Transport {
  readonly key: string;
  readonly #client: Client;
  readonly #target: ConnectTarget;
  #openedAt = 0;
  #lastError: Error | undefined;
  #dialing: { dial: Dial; controller: AbortController } | undefined;
  #handler: RequestHandler | undefined;
  #hasDialed = false;

  constructor(
    { origin, identity }: OutboundRequest,
    private readonly dialer: Dialer,
    private readonly pool: Http1ConnectionOwner,
  ) {
    this.key = poolKeyOf({ origin, identity });
    this.#target = connectTargetOf(origin, identity);
    this.#client = new Client(origin, {
      connect: (_, callback) => this.#connect(callback),
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      keepAliveTimeoutThreshold: 1000,
      maxHeaderSize: MAX_RESPONSE_HEADER_BYTES,
    }).on("disconnect", (_origin, _targets, error) => {
      this.#lastError = error;
      pool.dropIfIdle(this);
    });
  }

  get isReused(): boolean {
    return !this.#hasDialed;
  }

  isReusableAt(now: number): boolean {
    return now - this.#openedAt < MAX_AGE_MS;
  }

  dispatch(handler: RequestHandler): void {
    const { method, path, headers, body } = handler.request;
    this.#handler = handler;
    this.#hasDialed = false;
    this.#client.dispatch({ method, path, headers, body, blocking: false }, handler);
  }

  release(now: number): void {
    this.pool.release(this, now);
  }

  /** An idle connection must not keep its last request's payload alive. */
  forgetRequest(): void {
    this.#handler = undefined;
  }

  connectTimeoutAfter(timeoutMs: number): OutboundError | null {
    return this.#dialing ? this.dialer.timeoutError(this.#target, this.#dialing.dial, timeoutMs) : null;
  }

  destroy(error: Error | null = null): Promise<void> {
    this.#dialing?.controller.abort();
    this.pool.dialEnded(this);
    return this.#client.destroy(error);
  }

  #connect(callback: buildConnector.Callback): void {
    // Otherwise undici would reconnect forever to a receiver that closes the connection before the request is written.
    if (this.#hasDialed || !this.#handler) return queueMicrotask(() => void this.destroy(this.#lastError));
    this.#hasDialed = true;

    const controller = new AbortController();
    const { timing, request } = this.#handler;
    const dial: Dial = { phase: "dns", timing, timeoutMs: request.timeoutMs, signal: controller.signal };
    this.#dialing = { dial, controller };
    const deadline = setTimeout(
      () => void this.destroy(this.connectTimeoutAfter(CONNECT_TIMEOUT_MS)),
      CONNECT_TIMEOUT_MS,
    );
    const stopDialing = () => {
      clearTimeout(deadline);
      this.#dialing = undefined;
      this.pool.dialEnded(this);
    };
    this.dialer.open(this.#target, dial).then(
      (socket) => {
        stopDialing();
        this.#openedAt = performance.now();
        callback(null, socket);
        // Added after undici's "readable" listener, so that it watches the reads and does not start the flow.
        socket.on("data", (bytes: Buffer) => this.#handler?.onBytes(bytes));
      },
      (error: Error) => {
        stopDialing();
        callback(error, null);
      },
    );
  }
}
