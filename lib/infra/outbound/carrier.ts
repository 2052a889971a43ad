import type { OutboundRequest, Timing } from "./exchange";
import type { OutboundError } from "./failures";
import type { ParsedHeaders } from "./reply-headers";

export const IDLE_MS = 30_000;
/** A busy socket would otherwise never follow a change in DNS. */
export const MAX_AGE_MS = 300_000;
export const MAX_REPLY_HEADER_BYTES = 64 * 1024;

/** A request under way. The `onResponse` methods are shaped as undici calls them. */
export interface Handler {
  readonly request: OutboundRequest;
  readonly timing: Timing;
  readonly isSettled: boolean;
  sendOn(carrier: Carrier): void;
  onRequestStart(): void;
  /** Called with what an HTTP/1.1 socket has read, before undici parses it. */
  onBytes(bytes: Buffer): void;
  onResponseStart(controller: unknown, status: number, headers: ParsedHeaders): void;
  onResponseData(controller: unknown, chunk: Buffer): void;
  onResponseEnd(): void;
  onResponseError(controller: unknown, error: Error): void;
  /** The connection took other requests and had no room for this one, so trying the next makes progress. */
  onNoRoom(): void;
  /** The receiver is known not to have taken the request in, so it is safe to send again. */
  onTurnedAway(error: Error): void;
}

/** What carries one request: an HTTP/1.1 connection, or a stream of an HTTP/2 one. */
export interface Carrier {
  /** Whether the request went out on a socket that an earlier one had opened. */
  readonly isReused: boolean;
  dispatch(handler: Handler): void;
  /** The error for a deadline that passes while the socket is still being opened, else null. */
  connectTimeoutAfter(timeoutMs: number): OutboundError | null;
  /** After a whole reply. */
  release(now: number): void;
  destroy(): unknown;
}

/** Both methods end in `handler.sendOn`. */
export interface Pool {
  lend(handler: Handler): void;
  /** For a request whose reused socket broke. */
  lendAnother(handler: Handler): void;
}

/** Requests share sockets and TLS sessions only if this is the same for them. */
export function sharingKeyOf({ origin, identity }: Pick<OutboundRequest, "origin" | "identity">): string {
  return identity ? `${origin} ${identity.id}` : origin;
}
