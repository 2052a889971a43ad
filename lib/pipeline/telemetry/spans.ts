import { HookhaulError } from "@/lib/contract/errors";
import { hexOf, publicId, uuidTime } from "@/lib/contract/ids";
import type { Receipt } from "@/lib/contract/schemas/new-event";
import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import type { Attempt } from "@/lib/pipeline/delivery/request/send-attempt";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import type { Tracer } from "@/lib/platform/telemetry/tracing";

/** A span for each event. A sampled span is stored with the event, as the parent of its attempts. */
export async function tracePublish(
  tracer: Tracer,
  drafts: DraftEvent[],
  store: (drafts: DraftEvent[]) => Promise<Receipt[]>,
): Promise<Receipt[]> {
  const spans = drafts.map(({ traceparent, tenant, content }) =>
    tracer.start({
      name: "publish",
      kind: "PRODUCER",
      parent: traceparent,
      attributes: { "hookhaul.tenant": tenant, "hookhaul.event_type": content.type },
    }),
  );
  const traced = drafts.map((draft, index) => {
    const { traceId, spanId } = spans[index]!.spanContext();
    return spans[index]!.isRecording() ? { ...draft, traceparent: `00-${traceId}-${spanId}-01` } : draft;
  });
  try {
    const receipts = await store(traced);
    receipts.forEach(({ id, status, matched_endpoints }, index) =>
      spans[index]!.setAttributes({
        "hookhaul.event_id": id,
        "hookhaul.status": status,
        "hookhaul.matched_endpoints": matched_endpoints,
      }),
    );
    return receipts;
  } catch (error) {
    for (const span of spans) tracer.fail(span, error instanceof HookhaulError ? error.code : "not_stored");
    throw error;
  } finally {
    for (const span of spans) span.end();
  }
}

/**
 * The span is created after the attempt, under the span id that the receiver got, and only if the receiver was told that the trace is
 * sampled. It leaves out the URL and the response, which may hold a customer's tokens.
 */
export function traceAttempt(
  tracer: Tracer,
  endpointId: string,
  { message, attempt }: { message: Message; attempt: Attempt },
): void {
  const { traceparent } = message;
  if (!traceparent || parseInt(traceparent.slice(-2), 16) % 2 === 0) return;
  const startTime = uuidTime(attempt.id);
  const span = tracer.start({
    name: "attempt",
    kind: "CLIENT",
    parent: traceparent,
    spanId: hexOf(attempt.id).slice(16),
    startTime,
    attributes: {
      "hookhaul.event_id": publicId("evt", message.eventId),
      "hookhaul.event_type": message.type,
      "hookhaul.endpoint_id": publicId("ep", endpointId),
      "hookhaul.delivery_id": publicId("dlv", attempt.deliveryId),
      "hookhaul.attempt": attempt.number,
      "http.response.status_code": attempt.response?.status,
    },
  });
  if (attempt.failure) tracer.fail(span, attempt.failure.type);
  span.end(startTime + attempt.durationMs);
}
