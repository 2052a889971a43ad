import type { Exchange } from "@/lib/platform/http-client/exchange";
import { describeError, responseTimeout, statusFailure } from "@/lib/platform/http-client/failures";

export const TIMEOUT_MS = 5000;

function answered(status: number, text: string) {
  const response = { status, headers: { "content-type": "application/json" }, body: Buffer.from(text) };
  return { response, failure: statusFailure(response) };
}

const broken = (error: unknown) => ({ response: null, failure: describeError(error) });

/** How a sample attempt can end, by the name of its cause, in the engine's own words. */
export const SAMPLE_ATTEMPT_RESULTS = {
  ok: answered(200, `{"received":true}`),
  http_401: answered(401, `{"error":"signature does not match"}`),
  http_404: answered(404, `{"error":"no such route"}`),
  http_429: answered(429, `{"error":"slow down"}`),
  http_500: answered(500, `{"error":"deadlock detected"}`),
  http_503: answered(503, `{"error":"no healthy upstream"}`),
  timeout: broken(responseTimeout(TIMEOUT_MS)),
  connection_refused: broken({ code: "ECONNREFUSED" }),
  connection_reset: broken({ code: "ECONNRESET" }),
} satisfies Record<string, Pick<Exchange, "response" | "failure">>;

export type Cause = Exclude<keyof typeof SAMPLE_ATTEMPT_RESULTS, "ok">;
