import { createdAt } from "@/lib/contract/ids";
import type { AttemptResponse } from "@/lib/contract/schemas/delivery";
import { BATCH_SIZE_HEADER } from "@/lib/contract/schemas/batching-config";
import { isTransformationError } from "@/lib/contract/transformation";
import { derivedHeaders, type Attempt } from "@/lib/pipeline/delivery/request/send-attempt";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { Actor } from "@/lib/features/auth/actor";
import { textMaskFor, urlVisibleTo } from "@/lib/features/auth/url-masking";

/** A stored attempt. Its response body is null once the event's payload has been erased. */
export interface LoggedAttempt extends Omit<Attempt, "response"> {
  response: { status: number; headers: Record<string, string>; body: Buffer | null } | null;
  workerName: string;
}

export function presentAttempt(
  { vault }: Runtime,
  reader: Actor,
  attempt: LoggedAttempt,
  message: Message,
): AttemptResponse {
  const { response, failure, workerName } = attempt;
  const mask = textMaskFor(reader, attempt.url, failure?.message);
  return {
    attempt_number: attempt.number,
    attempted_at: createdAt(attempt.id),
    url: urlVisibleTo(reader, attempt.url),
    request_headers: {
      ...(!attempt.ownHeaders[BATCH_SIZE_HEADER] &&
        !isTransformationError(failure?.type) &&
        derivedHeaders(message, attempt, attempt.format)),
      ...attempt.ownHeaders,
    },
    http_status: response?.status ?? null,
    response_headers: response ? maskHeaders(response.headers, mask) : null,
    response_body: response?.body ? mask(response.body.toString()) : null,
    duration_ms: Math.round(attempt.durationMs * 10) / 10,
    timing: attempt.timing,
    error_type: failure?.type ?? null,
    error: failure?.message ? mask(failure.message) : null,
    worker_id: reader.tenant ? opaqueWorkerId(vault, workerName) : workerName,
  };
}

/** In one pass, since a receiver can send hundreds of headers. No value has a line break. */
function maskHeaders(headers: Record<string, string>, mask: (text: string) => string) {
  const values = mask(Object.values(headers).join("\n")).split("\n");
  return Object.fromEntries(Object.keys(headers).map((name, index) => [name, values[index] ?? ""]));
}

/** A worker's name is its host name and process id. The hash is keyed, since both are easy to guess. */
const opaqueWorkerId = (vault: Runtime["vault"], name: string) =>
  `wrk_${Buffer.from(vault.digest(`worker ${name}`)).toString("hex", 0, 8)}`;
