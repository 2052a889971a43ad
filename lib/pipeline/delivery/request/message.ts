import { createdAt, publicId } from "@/lib/contract/ids";
import type { Event } from "@/lib/platform/database/generated/client";

/** An event as it goes out, the same for every endpoint and attempt. */
export interface Message {
  eventId: string;
  type: string;
  version: string | null;
  traceparent: string | null;
  idempotencyKey: string | null;
  deliverAt: number | null;
  /** The envelope. */
  body: Buffer;
  /** Where in the envelope `data` starts. */
  dataStart: number;
  /** The result of one endpoint's transformation, for one attempt. */
  transformed?: Buffer;
}

interface EnvelopeFields {
  id: string;
  type: string;
  timestamp: string;
  source?: string;
  version?: string;
  idempotency_key?: string;
  ordering_key?: string;
  sequence?: number;
  test?: true;
  metadata?: Record<string, unknown>;
}

type Optional =
  | "timestamp"
  | "source"
  | "version"
  | "metadata"
  | "idempotencyKey"
  | "orderingKey"
  | "traceparent"
  | "deliverAt";

export type EventToSend = Pick<Event, "id" | "type"> &
  Partial<Pick<Event, Optional>> & {
    data: Uint8Array | string;
    sequence?: number | null;

    test?: true;
  };

export function messageOf(event: EventToSend): Message {
  const fields = JSON.stringify({
    id: publicId("evt", event.id),
    type: event.type,
    timestamp: event.timestamp ?? createdAt(event.id),
    source: event.source ?? undefined,
    version: event.version ?? undefined,
    idempotency_key: event.idempotencyKey ?? undefined,
    ordering_key: event.orderingKey ?? undefined,
    sequence: event.sequence ?? undefined,
    test: event.test,
  });
  const metadata = event.metadata ? `,"metadata":${event.metadata}` : "";
  const head = `${fields.slice(0, -1)}${metadata},"data":`;
  const dataStart = Buffer.byteLength(head);
  const body = Buffer.allocUnsafe(dataStart + Buffer.byteLength(event.data) + 1);
  body.write(head);
  if (typeof event.data === "string") body.write(event.data, dataStart);
  else body.set(event.data, dataStart);
  body.write("}", body.length - 1);
  return {
    eventId: event.id,
    type: event.type,
    version: event.version ?? null,
    traceparent: event.traceparent ?? null,
    idempotencyKey: event.idempotencyKey ?? null,
    deliverAt: event.deliverAt?.getTime() ?? null,
    body,
    dataStart,
  };
}

/** For a row of `events`. Data that is erased or was not loaded becomes `null`. */
export function messageOfStoredEvent(
  event: Omit<EventToSend, "data" | "sequence"> & Partial<Pick<Event, "data" | "sequence">>,
): Message {
  const sequence = event.sequence ? Number(event.sequence) : null;
  return messageOf({ ...event, sequence, data: event.data ?? "null" });
}

/** The envelope apart from its `data`. */
export const envelopeFieldsOf = ({ body, dataStart }: Message) =>
  JSON.parse(`${body.toString("utf8", 0, dataStart)}null}`) as EnvelopeFields;

/** The published bytes. */
export const dataOf = ({ body, dataStart }: Message) => body.subarray(dataStart, -1);
