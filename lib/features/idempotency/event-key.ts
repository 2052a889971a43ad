import { hash } from "node:crypto";

/** Starts an event's key that its publisher did not choose, and that stands for the request's Idempotency-Key. */
export const REQUEST_KEY_PREFIX = "request:";

export const eventKeyForRequest = (request: string | Buffer) =>
  REQUEST_KEY_PREFIX + hash("sha256", request, "base64url").slice(0, 22);
