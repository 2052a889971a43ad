import { newUuid, publicId, uuidTime } from "@/lib/contract/ids";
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
  // Without a trace to continue, an event's attempts still share one.
  const trace = message.traceparent ?? `00-${message.eventId.replaceAll("-", "")}-0000000000000000-00`;
  const span = attempt.id.slice(19, 23) + attempt.id.slice(24);
  return {
    "content-type": "application/json",
    "webhook-id": publicId("evt", message.eventId),
    "webhook-timestamp": String(Math.floor(uuidTime(attempt.id) / 1000)),
    "webhook-delivery-id": publicId("dlv", attempt.deliveryId),
    "webhook-attempt": String(attempt.number),
    "webhook-event-type": message.type,
    ...(message.version !== null && { "webhook-version": message.version }),
    traceparent: trace.slice(0, 36) + span + trace.slice(52),
  };
}

export async function sendAttempt(
  outbound: Outbound,
  destination: Destination,
  message: Message,
  deliveryId: string,
  number: number,
  mayResend?: () => boolean,
): Promise<Attempt> {
  const ref = { id: newUuid(), deliveryId, number };
  const derived = derivedHeaders(message, ref);
  const now = Date.now();
  const own = {
    "user-agent": USER_AGENT,
    "webhook-signature": destination.signingKeys
      .filter(({ expiresAt }) => expiresAt > now)
      .map(({ key }) => sign(key, derived["webhook-id"], derived["webhook-timestamp"], message.body))
      .join(" "),
  };
  const exchange = await outbound.send({
    method: "POST",
    origin: destination.origin,
    path: destination.path,
    headers: Object.assign(derived, own, destination.secretHeaders),
    body: message.body,
    timeoutMs: destination.config.timeout_ms,
    mayResend,
  });
  const ownHeaders = Object.assign(own, destination.maskedHeaders);
  return Object.assign(destination.redact(exchange), ref, { url: destination.url, ownHeaders });
}
