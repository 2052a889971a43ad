import { publicId } from "@/lib/contract/ids";
import type { AttemptOutcome } from "@/lib/pipeline/delivery/attempt-outcome";
import type { Log } from "@/lib/platform/telemetry/log";

/** One line for an attempt. It leaves out the URL and the response, which may hold a customer's tokens. */
export function logAttempt(log: Log, { lane, delivery, attempt, classification }: AttemptOutcome): void {
  const { number, response, failure, durationMs } = attempt;
  const status = response ? `"http_status":${response.status},` : "";
  const error = failure ? `"error_type":"${failure.type}",` : "";
  log.infoJson(
    `"delivery_id":"${publicId("dlv", delivery.deliveryId)}","event_id":"${publicId("evt", delivery.eventId)}",` +
      `"endpoint_id":"${publicId("ep", lane)}","attempt":${number},${status}${error}"duration_ms":${durationMs},` +
      `"status":"${classification.nextState.status}","msg":"attempt"`,
  );
}
