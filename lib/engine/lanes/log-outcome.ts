import { publicId } from "@/lib/contract/ids";
import type { Outcome } from "@/lib/engine/sql/record";
import type { Log } from "@/lib/infra/log";

/** One line for an attempt. It leaves out the URL and the reply, which may hold a customer's tokens. */
export function logOutcome(log: Log, { lane, delivery, attempt, verdict }: Outcome): void {
  log.info(
    {
      delivery_id: publicId("dlv", delivery.deliveryId),
      event_id: publicId("evt", delivery.eventId),
      endpoint_id: publicId("ep", lane),
      attempt: attempt.number,
      http_status: attempt.reply?.status,
      error_type: attempt.failure?.type,
      duration_ms: attempt.durationMs,
      status: verdict.fate.status,
    },
    "attempt",
  );
}
