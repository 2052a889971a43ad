import { STATUS_CODES } from "node:http";
import { HookhaulError } from "@/lib/contract/errors";
import type { Problem } from "@/lib/contract/schemas/problem";
import { isUnavailable } from "@/lib/infra/database/errors";
import { isDiskFull, remedyFor } from "@/lib/infra/database/remedies";
import type { Log } from "@/lib/infra/log";
import { refusals } from "@/lib/services/metrics/refusals";

export function problemResponse(
  thrown: unknown,
  log: Log,
  extraHeaders: Record<string, string> = {},
): Response {
  const { status, code, message, errors, retryAfterS } = explain(thrown, log);
  refusals[code]++;
  const problem: Problem = { title: STATUS_CODES[status]!, status, code, detail: message, errors };
  const headers: Record<string, string> = { "content-type": "application/problem+json", ...extraHeaders };
  if (retryAfterS) headers["retry-after"] = String(retryAfterS);
  if (code === "unauthenticated") headers["www-authenticate"] = "Bearer";
  return new Response(JSON.stringify(problem), { status, headers });
}

function explain(err: unknown, log: Log): HookhaulError {
  if (err instanceof HookhaulError) return err;
  if (isUnavailable(err)) {
    log.warn(
      { reason: (err as Error).message, remedy: remedyFor(err) },
      "request refused: Postgres is unavailable",
    );
    const cause = isDiskFull(err) ? "The database's disk is full" : "The database is not answering";
    return new HookhaulError(
      "unavailable",
      `${cause}, so this may or may not have taken effect. Send it again with the same idempotency key.`,
      { retryAfterS: 2 },
    );
  }
  log.error({ err }, "request failed");
  return new HookhaulError("internal_error", "Hookhaul failed at this request. Its log has the cause.");
}
