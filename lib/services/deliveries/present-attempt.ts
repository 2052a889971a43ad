import { createdAt } from "@/lib/contract/ids";
import type { AttemptReply } from "@/lib/contract/schemas/delivery";
import { BATCH_SIZE_HEADER } from "@/lib/contract/schemas/gathering-config";
import { sentNothing } from "@/lib/contract/transformation";
import { derivedHeaders, type Attempt } from "@/lib/engine/webhook/attempt";
import type { Message } from "@/lib/engine/webhook/message";

/** An attempt as the log has it, where erasing its event's payload also removes the reply's body. */
export interface LoggedAttempt extends Omit<Attempt, "reply"> {
  reply: { status: number; headers: Record<string, string>; body: Buffer | null } | null;
}

export function presentAttempt(attempt: LoggedAttempt, message: Message, workerName: string): AttemptReply {
  const { reply, failure } = attempt;
  return {
    attempt_number: attempt.number,
    attempted_at: createdAt(attempt.id),
    url: attempt.url,
    request_headers: {
      ...(!attempt.ownHeaders[BATCH_SIZE_HEADER] &&
        !sentNothing(failure?.type) &&
        derivedHeaders(message, attempt, attempt.format)),
      ...attempt.ownHeaders,
    },
    http_status: reply?.status ?? null,
    response_headers: reply?.headers ?? null,
    response_body: reply?.body?.toString() ?? null,
    duration_ms: Math.round(attempt.durationMs * 10) / 10,
    timing: attempt.timing,
    error_type: failure?.type ?? null,
    error: failure?.message ?? null,
    worker_id: workerName,
  };
}
