import type { HeadersObject } from "openapi3-ts/oas31";
import type { Operation } from "@/lib/contract/operation";

export const RESPONSE_HEADERS = {
  RateLimit: {
    description:
      "The remaining quota (`r`) of each of the tenant's limits, and the seconds until it resets (`t`). Admins have no limits.",
    schema: { type: "string" },
    example: '"requests_per_second";r=99;t=1',
  },
  "RateLimit-Policy": {
    description: "The size (`q`) of each of the tenant's limits, and its window in seconds (`w`).",
    schema: { type: "string" },
    example: '"requests_per_second";q=100;w=1',
  },
  "Idempotent-Replayed": {
    description:
      "Present if this is the stored response to an earlier request with the same `Idempotency-Key`.",
    schema: { type: "boolean" },
  },
  "Retry-After": {
    description: "The seconds to wait before sending the request again.",
    schema: { type: "integer" },
  },
  "WWW-Authenticate": { description: "Sent with a 401.", schema: { type: "string" }, example: "Bearer" },
} satisfies HeadersObject;

type Name = keyof typeof RESPONSE_HEADERS;

const withLimits = (...names: Name[]): HeadersObject =>
  Object.fromEntries(
    ["RateLimit", "RateLimit-Policy", ...names].map((name) => [
      name,
      { $ref: `#/components/headers/${name}` },
    ]),
  );

export const successHeaders = ({ method }: Operation) =>
  method === "POST" ? withLimits("Idempotent-Replayed") : withLimits();

export const errorHeaders = () => withLimits("Retry-After", "WWW-Authenticate");
