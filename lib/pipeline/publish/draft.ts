import { hash } from "node:crypto";
import { invalidField } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import type { EventContent } from "@/lib/contract/schemas/new-event";

const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;

interface Origin {
  tenant: string;
  /** Set for a tenant's API key, because a new tenant may since have reused the external id. */
  tenantId?: number | undefined;
  traceparent?: string | undefined;
  /** The prefix of field names in errors, such as "events.17.". */
  field: string;
}

/** An event that has passed its checks but is not routed yet. */
export interface DraftEvent extends Origin {
  content: EventContent;
  bytes: Buffer;
  /** Distinguishes a duplicate from a different event with the same idempotency key. */
  fingerprint: string | null;
}

export function draftEvent(content: EventContent, origin: Origin): DraftEvent {
  const bytes = Buffer.from(content.data.text);
  checkSize(`${origin.field}data`, bytes.length, LIMITS.dataBytes);
  checkSize(`${origin.field}metadata`, Buffer.byteLength(content.metadata?.text ?? ""), LIMITS.metadataBytes);
  return {
    tenant: origin.tenant,
    tenantId: origin.tenantId,
    field: origin.field,
    traceparent: TRACEPARENT.exec(origin.traceparent ?? "")?.[0],
    content,
    bytes,
    fingerprint: content.idempotency_key
      ? hash("sha256", `${content.type} ${content.data.text}`, "base64").slice(0, 22)
      : null,
  };
}

export function checkSize(field: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  const [size, max] = [bytes, limit].map((count) => count.toLocaleString("en"));
  throw invalidField(
    field,
    `The value has ${size} bytes, and the limit is ${max}. Send a smaller value, or a link to the content.`,
    "too_large",
  );
}
