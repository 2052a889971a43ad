import type { Exchange } from "@/lib/platform/http-client/exchange";
import { describeError, responseTimeout, statusFailure } from "@/lib/platform/http-client/failures";

export const TIMEOUT_MS = 5000;

function responded(status: number, text: string) {
  const response = { status, headers: { "content-type": "application/json" }, body: Buffer.from(text) };
  return { response, failure: statusFailure(response) };
}

const networkFailure = (error: unknown) => ({ response: null, failure: describeError(error) });

/** The results that a sample attempt can have, by cause, with the same error messages as real attempts. */
export const SAMPLE_ATTEMPT_RESULTS = {
  ok: responded(200, `{"received":true}`),
  http_401: responded(401, `{"error":"signature does not match"}`),
  http_404: responded(404, `{"error":"no such route"}`),
  http_429: responded(429, `{"error":"slow down"}`),
  http_500: responded(500, `{"error":"deadlock detected"}`),
  http_503: responded(503, `{"error":"no healthy upstream"}`),
  timeout: networkFailure(responseTimeout(TIMEOUT_MS)),
  connection_refused: networkFailure({ code: "ECONNREFUSED" }),
  connection_reset: networkFailure({ code: "ECONNRESET" }),
} satisfies Record<string, Pick<Exchange, "response" | "failure">>;

export type Cause = Exclude<keyof typeof SAMPLE_ATTEMPT_RESULTS, "ok">;
