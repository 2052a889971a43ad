import type { AttemptResponse, DeliveryResponse, WaitingFor } from "@/lib/contract/schemas/delivery";
import type { EventSummary } from "@/lib/contract/schemas/event";
import type { Health } from "@/lib/contract/schemas/stats";
import { pick } from "./tool";
import { signatureMaskFor, untrusted } from "./untrusted";

const WAITING: Record<WaitingFor, string> = {
  retry: "An attempt failed, and a retry is scheduled.",
  hold: "An admin has put a hold on this delivery, which is sent once the hold is released.",
  paused: "The endpoint is paused or not yet verified, or its tenant is suspended.",
  circuit_open: "The endpoint keeps failing, so only probes are sent until one succeeds.",
  rate_limit: "The endpoint's rate limit, or its receiver's Retry-After, delays this delivery.",
  ordering: "The earlier delivery in blocked_by must finish first.",
  schedule: "The event is scheduled for later.",
  turn: "The delivery is due, and is being sent or is queued behind the endpoint's other deliveries.",
  pull: "The receiver has not yet pulled this delivery.",
  ack: "The receiver has pulled this delivery, and has not acknowledged it.",
  batch: "The delivery waits for its batch to fill.",
};

export const presentEvent = (event: EventSummary) => ({
  ...pick(event, "id", "tenant", "type", "version", "created_at", "deliver_at", "size_bytes"),
  ...pick(event, "idempotency_key", "ordering_key", "tags"),
  payload_erased: event.payload_erased || undefined,
});

export const presentDelivery = (delivery: DeliveryResponse) => ({
  ...pick(delivery, "id", "tenant", "event_id", "event_type", "endpoint_id", "status", "attempt_count"),
  ...pick(delivery, "waiting_for", "next_attempt_at", "blocked_by", "failure_reason", "cause"),
  ...pick(delivery, "replay_of", "replayed_by", "created_at", "delivered_at", "dismissed_at"),
  explanation: delivery.waiting_for && WAITING[delivery.waiting_for],
});

/** The latest attempts, newest first. Headers are left out, since they hold signatures and cookies. */
export function presentAttempts(attempts: AttemptResponse[], count: number) {
  const mask = signatureMaskFor(attempts);
  return attempts
    .slice(-count)
    .reverse()
    .map((attempt) => ({
      ...pick(attempt, "attempt_number", "attempted_at", "url", "http_status", "duration_ms", "error_type"),
      error: untrusted(mask(attempt.error)),
      response_body: untrusted(mask(attempt.response_body), 1000),
    }));
}

export const presentHealth = (health: Health) => ({
  ...pick(health, "state", "problem", "attempts", "success_rate", "backlog", "backlog_since", "dead_letters"),
  errors: health.errors.slice(0, 3),
});
