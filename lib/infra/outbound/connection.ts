import { Client, type buildConnector, type Dispatcher } from "undici";
import { destinationOf, type Destination } from "./destination";
import type { Dial, Dialer } from "./dialer";
import type { OutboundRequest, Timing } from "./exchange";
import { CONNECT_TIMEOUT_MS, connectTimeout, type OutboundError } from "./failures";

const IDLE_MS = 30_000;
/** A busy socket would otherwise never follow a change in DNS. */
const MAX_AGE_MS = 300_000;
const MAX_REPLY_HEADER_BYTES = 64 * 1024;

export interface Handler extends Dispatcher.DispatchHandler {
  readonly timing: Timing;
  /** Called with what the socket has read, before undici parses it. */
  onBytes(bytes: Buffer): void;
}

/** One socket that carries one request at a time, so that nothing ever queues inside undici. */
export class Connection {
  readonly #client: Client;
  readonly #destination: Destination;
  #openedAt = 0;
  #lastError: Error | undefined;
  #dialing: { dial: Dial; controller: AbortController } | undefined;
  #handler: Handler | undefined;
  #hasDialed = false;

  constructor(
    readonly origin: string,
    private readonly dialer: Dialer,
    onDisconnect: (connection: Connection) => void,
  ) {
    this.#destination = destinationOf(origin);
    this.#client = new Client(origin, {
      connect: (_, callback) => this.#connect(callback),
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      keepAliveTimeoutThreshold: 1000,
      maxHeaderSize: MAX_REPLY_HEADER_BYTES,
    }).on("disconnect", (_origin, _targets, error) => {
      this.#lastError = error;
      onDisconnect(this);
    });
  }

  /** Whether the current request went out on a socket that an earlier one had opened. */
  get isReused(): boolean {
    return !this.#hasDialed;
  }

  isReusableAt(now: number): boolean {
    return now - this.#openedAt < MAX_AGE_MS;
  }

  dispatch({ method, path, headers, body }: OutboundRequest, handler: Handler): void {
    this.#handler = handler;
    this.#hasDialed = false;
    this.#client.dispatch({ method, path, headers, body, blocking: false }, handler);
  }

  /** An idle connection must not keep its last request's payload alive. */
  forgetRequest(): void {
    this.#handler = undefined;
  }

  /** The error for a deadline that passes while the socket is still being opened, else null. */
  connectTimeoutAfter(timeoutMs: number): OutboundError | null {
    return this.#dialing ? connectTimeout(this.#dialing.dial.phase, this.#destination.host, timeoutMs) : null;
  }

  destroy(error: Error | null = null): Promise<void> {
    this.#dialing?.controller.abort();
    return this.#client.destroy(error);
  }

  #connect(callback: buildConnector.Callback): void {
    // undici would redial without end a receiver that hangs up before the request is written.
    if (this.#hasDialed || !this.#handler) return queueMicrotask(() => void this.destroy(this.#lastError));
    this.#hasDialed = true;

    const controller = new AbortController();
    const dial: Dial = { phase: "dns", timing: this.#handler.timing, signal: controller.signal };
    this.#dialing = { dial, controller };
    const limit = setTimeout(
      () => void this.destroy(this.connectTimeoutAfter(CONNECT_TIMEOUT_MS)),
      CONNECT_TIMEOUT_MS,
    );
    const stopDialing = () => {
      clearTimeout(limit);
      this.#dialing = undefined;
    };
    this.dialer.open(this.#destination, dial).then(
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
