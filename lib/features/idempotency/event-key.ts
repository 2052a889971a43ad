import { hash } from "node:crypto";

/** Marks an event's idempotency key as derived from the request's Idempotency-Key header. */
export const REQUEST_KEY_PREFIX = "request:";

export const eventKeyForRequest = (request: string | Buffer) =>
  REQUEST_KEY_PREFIX + hash("sha256", request, "base64url").slice(0, 22);
