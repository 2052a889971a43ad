import type { OutboundRequest, Timing } from "@/lib/platform/http-client/exchange";
import type { OutboundError } from "@/lib/platform/http-client/failures";
import type { ParsedHeaders } from "@/lib/platform/http-client/response-headers";

export const IDLE_MS = 30_000;
/** A busy socket would otherwise never follow a change in DNS. */
export const MAX_AGE_MS = 300_000;
export const MAX_RESPONSE_HEADER_BYTES = 64 * 1024;

/** A request in progress. The `onResponse` methods are shaped as undici calls them. */
export interface RequestHandler {
  readonly request: OutboundRequest;
  readonly timing: Timing;
  readonly isSettled: boolean;
  sendOn(transport: Transport): void;
  onRequestStart(): void;
  /** Called with what an HTTP/1.1 socket has read, before undici parses it. */
  onBytes(bytes: Buffer): void;
  onResponseStart(controller: unknown, status: number, headers: ParsedHeaders): void;
  onResponseData(controller: unknown, chunk: Buffer): void;
  onResponseEnd(): void;
  onResponseError(controller: unknown, error: Error): void;
  /** The connection accepted other requests and had no capacity left, so trying another connection makes progress. */
  onNoCapacity(): void;
  /** The receiver is known not to have processed the request, so it is safe to resend. */
  onNotProcessed(error: Error): void;
}

/** What carries one request: an HTTP/1.1 connection, or a stream of an HTTP/2 one. */
export interface Transport {
  /** Whether the request went out on a socket that an earlier one had opened. */
  readonly isReused: boolean;
  dispatch(handler: RequestHandler): void;
  /** The error for a deadline that passes while the socket is still being opened, else null. */
  connectTimeoutAfter(timeoutMs: number): OutboundError | null;
  /** Called after a complete response. */
  release(now: number): void;
  destroy(): unknown;
}

/** Both methods end in `handler.sendOn`. */
export interface TransportPool {
  acquire(handler: RequestHandler): void;
  /** For a request whose reused socket broke. */
  acquireReplacement(handler: RequestHandler): void;
}

/** Requests share sockets and TLS sessions only if this is the same for them. */
export function poolKeyOf({ origin, identity }: Pick<OutboundRequest, "origin" | "identity">): string {
  return identity ? `${origin} ${identity.id}` : origin;
}
