import { hexOf, newUuid, publicId, uuidTime } from "@/lib/contract/ids";
import type { Exchange } from "@/lib/infra/outbound/exchange";
import type { Outbound } from "@/lib/infra/outbound/outbound";
import { version } from "@/package.json";
import type { Destination } from "./destination";
import type { Message } from "./message";
import { sign } from "./signature";

export const USER_AGENT = `Hookhaul/${version}`;

interface AttemptRef {
  id: string;
  deliveryId: string;
  number: number;
}

/** One request and what came of it, with no secret left in it. */
export interface Attempt extends AttemptRef, Exchange {
  url: string;
  /** With `derivedHeaders`, all that were sent. */
  ownHeaders: Record<string, string>;
}

/** The headers that follow from the attempt's ids and its event, and so need not be stored. */
export function derivedHeaders(message: Omit<Message, "body" | "deliverAt">, attempt: AttemptRef) {
  const { eventId, traceparent } = message;
  const span = attempt.id.slice(19, 23) + attempt.id.slice(24);
  const headers: Record<string, string> = {
    "content-type": "application/json",
    "webhook-id": publicId("evt", eventId),
    "webhook-timestamp": String(Math.floor(uuidTime(attempt.id) / 1000)),
    "webhook-delivery-id": publicId("dlv", attempt.deliveryId),
    "webhook-attempt": String(attempt.number),
    "webhook-event-type": message.type,
    // Without a trace to continue, an event's attempts still share one.
    traceparent: traceparent
      ? traceparent.slice(0, 36) + span + traceparent.slice(52)
      : `00-${hexOf(eventId)}-${span}-00`,
  };
  if (message.version !== null) headers["webhook-version"] = message.version;
  return headers;
}

export async function sendAttempt(
  outbound: Outbound,
  destination: Destination,
  message: Message,
  deliveryId: string,
  number: number,
  mayResend?: () => boolean,
): Promise<Attempt> {
  const id = newUuid();
  const headers = derivedHeaders(message, { id, deliveryId, number });
  const now = Date.now();
  const signature = destination.signingKeys
    .filter(({ expiresAt }) => expiresAt > now)
    .map(({ key }) => sign(key, headers["webhook-id"]!, headers["webhook-timestamp"]!, message.body))
    .join(" ");
  const ownHeaders = { "user-agent": USER_AGENT, "webhook-signature": signature };
  const exchange = await outbound.send({
    method: "POST",
    origin: destination.origin,
    path: destination.path,
    headers: Object.assign(headers, ownHeaders, destination.secretHeaders),
    body: message.body,
    timeoutMs: destination.config.timeout_ms,
    mayResend,
  });
  const { reply, failure, durationMs, timing } = destination.redact(exchange);
  Object.assign(ownHeaders, destination.maskedHeaders);
  return { id, deliveryId, number, url: destination.url, ownHeaders, reply, failure, durationMs, timing };
}
