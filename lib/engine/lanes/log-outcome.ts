import { publicId } from "@/lib/contract/ids";
import type { Outcome } from "@/lib/engine/sql/record";
import type { Log } from "@/lib/infra/log";

/** One line for an attempt. It leaves out the URL and the reply, which may hold a customer's tokens. */
export function logOutcome(log: Log, { lane, delivery, attempt, verdict }: Outcome): void {
  const { number, reply, failure, durationMs } = attempt;
  const status = reply ? `"http_status":${reply.status},` : "";
  const error = failure ? `"error_type":"${failure.type}",` : "";
  log.infoJson(
    `"delivery_id":"${publicId("dlv", delivery.deliveryId)}","event_id":"${publicId("evt", delivery.eventId)}",` +
      `"endpoint_id":"${publicId("ep", lane)}","attempt":${number},${status}${error}"duration_ms":${durationMs},` +
      `"status":"${verdict.fate.status}","msg":"attempt"`,
  );
}
