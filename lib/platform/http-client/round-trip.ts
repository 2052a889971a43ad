import { LIMITS } from "@/lib/contract/limits";
import type { Transport, RequestHandler, TransportPool } from "./connections/transport";
import type { Exchange, OutboundRequest, OutboundResponse, Timing } from "./exchange";
import { describeError, isReset, responseTimeout, statusFailure } from "./failures";
import { parsePartialResponse } from "./partial-response";
import { capHeaders, type ParsedHeaders } from "./response-headers";

/** More than is stored, so that a secret that spans the cutoff can still be found and redacted. */
const SNIPPET_BYTES = LIMITS.responseBodyBytes + 1024;
/** Draining this much is cheaper than a new connection. */
const DRAIN_BYTES = 128 * 1024;
/** Enough for interim responses and a status line. */
const HEAD_BYTES = 16 * 1024;
/** The status has decided the outcome, so a slow body is not worth a slot for longer. */
const BODY_WAIT_MS = 1000;
/** A socket that breaks later than this was alive when the request reached it. */
const STALE_SOCKET_MS = 2000;
/** Past this, a receiver is not replacing its connections but rejecting every request. */
const MAX_NOT_PROCESSED = 10;

const CONTINUE = Buffer.from("HTTP/1.1 100");
const NO_BODY = Buffer.alloc(0);

/** One request under one deadline. It calls `settle` exactly once. */
export class RoundTrip implements RequestHandler {
  readonly timing: Timing = {};
  readonly #startedAt: number;
  readonly #deadline: NodeJS.Timeout;
  #bodyWait: NodeJS.Timeout | undefined;
  #transport: Transport | undefined;
  #sentAt: number;
  #notProcessedCount = 0;
  #hasResent = false;
  #response: OutboundResponse | null = null;
  /** What arrived before undici gave a status, in case it never does. */
  #head: Buffer | undefined;
  readonly #chunks: Buffer[] = [];
  #bodyBytes = 0;
  #settled = false;

  constructor(
    private readonly pool: TransportPool,
    readonly request: OutboundRequest,
    private readonly settle: (exchange: Exchange) => void,
  ) {
    const { timeoutMs, spentMs = 0 } = request;
    this.#sentAt = performance.now();
    this.#startedAt = this.#sentAt - spentMs;
    // After a pause of this process, timers run before sockets are read, and the response may already have arrived.
    this.#deadline = setTimeout(() => setImmediate(() => this.#expire()), Math.max(timeoutMs - spentMs, 1));
  }

  get isSettled(): boolean {
    return this.#settled;
  }

  start(): void {
    try {
      this.pool.acquire(this);
    } catch (error) {
      this.#abandon(error);
    }
  }

  sendOn(transport: Transport): void {
    this.#transport = transport;
    transport.dispatch(this);
  }

  onRequestStart(): void {
    this.#sentAt = performance.now();
  }

  onBytes(bytes: Buffer): void {
    if (this.#response || this.#settled) return;
    this.timing.first_byte_ms ??= Math.round(performance.now() - this.#sentAt);
    // Some servers send "100 Continue" unprompted. undici closes the connection on that, but skips "102" as HTTP requires.
    if (bytes[9] === CONTINUE[9] && CONTINUE.equals(bytes.subarray(0, CONTINUE.length)))
      bytes.write("102", 9);
    if (!this.#head) this.#head = bytes;
    else if (this.#head.length < HEAD_BYTES) this.#head = Buffer.concat([this.#head, bytes]);
  }

  onResponseStart(_: unknown, status: number, headers: ParsedHeaders): void {
    if (this.#settled || status < 200) return;
    this.timing.first_byte_ms ??= Math.round(performance.now() - this.#sentAt);
    this.#response = { status, headers: capHeaders(headers), body: NO_BODY };
    // Most responses fit in one packet, and never need the timer.
    queueMicrotask(() => {
      if (!this.#settled) this.#bodyWait = setTimeout(() => this.#abandon(), BODY_WAIT_MS);
    });
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    if (this.#bodyBytes < this.#keptBytes) this.#chunks.push(chunk);
    this.#bodyBytes += chunk.length;
    if (this.#bodyBytes > DRAIN_BYTES) this.#abandon();
  }

  onResponseEnd(): void {
    if (this.#settled || !this.#transport) return;
    const now = performance.now();
    this.#transport.release(now);
    this.#finish(now);
  }

  onResponseError(_: unknown, error: Error): void {
    if (this.#settled) return;
    const wasStale =
      !this.#hasResent &&
      this.#transport?.isReused &&
      this.timing.first_byte_ms === undefined &&
      isReset(error) &&
      performance.now() - this.#sentAt < STALE_SOCKET_MS;
    if (!wasStale || this.request.mayResend?.() === false) return this.#abandon(error);
    discard(this.#transport);
    this.#hasResent = true;
    this.pool.acquireReplacement(this);
  }

  onNoCapacity(): void {
    if (this.#settled) return;
    this.#transport = undefined;
    this.start();
  }

  onNotProcessed(error: Error): void {
    if (++this.#notProcessedCount > MAX_NOT_PROCESSED) this.#abandon(error);
    else this.onNoCapacity();
  }

  get #keptBytes(): number {
    return this.request.keptBytes ?? SNIPPET_BYTES;
  }

  #expire(): void {
    const { timeoutMs } = this.request;
    this.#abandon(this.#transport?.connectTimeoutAfter(timeoutMs) ?? responseTimeout(timeoutMs));
  }

  #abandon(error?: unknown): void {
    if (this.#settled) return;
    discard(this.#transport);
    if (this.#head) this.#response ??= parsePartialResponse(this.#head);
    this.#finish(performance.now(), error);
  }

  #finish(now: number, error?: unknown): void {
    this.#settled = true;
    clearTimeout(this.#deadline);
    clearTimeout(this.#bodyWait);
    const response = this.#response;
    if (response && this.#bodyBytes > 0) {
      response.body = Buffer.concat(this.#chunks, Math.min(this.#bodyBytes, this.#keptBytes));
    }
    this.settle({
      response,
      failure: response ? statusFailure(response) : describeError(error),
      durationMs: Math.round(now - this.#startedAt),
      timing: this.timing,
    });
  }
}

/** Waits until undici has left the callback that it is in: it asserts that its queue did not change under it. */
function discard(transport: Transport | undefined): void {
  queueMicrotask(() => void transport?.destroy());
}
