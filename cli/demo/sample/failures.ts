import type { Exchange } from "@/lib/infra/outbound/exchange";
import { describeError, replyTimeout, statusFailure } from "@/lib/infra/outbound/failures";

export const TIMEOUT_MS = 5000;

function answered(status: number, text: string) {
  const reply = { status, headers: { "content-type": "application/json" }, body: Buffer.from(text) };
  return { reply, failure: statusFailure(reply) };
}

const broken = (error: unknown) => ({ reply: null, failure: describeError(error) });

/** How a sample attempt can end, by the name of its cause, in the engine's own words. */
export const ENDINGS = {
  ok: answered(200, `{"received":true}`),
  http_401: answered(401, `{"error":"signature does not match"}`),
  http_404: answered(404, `{"error":"no such route"}`),
  http_429: answered(429, `{"error":"slow down"}`),
  http_500: answered(500, `{"error":"deadlock detected"}`),
  http_503: answered(503, `{"error":"no healthy upstream"}`),
  timeout: broken(replyTimeout(TIMEOUT_MS)),
  connection_refused: broken({ code: "ECONNREFUSED" }),
  connection_reset: broken({ code: "ECONNRESET" }),
} satisfies Record<string, Pick<Exchange, "reply" | "failure">>;

export type Cause = Exclude<keyof typeof ENDINGS, "ok">;
