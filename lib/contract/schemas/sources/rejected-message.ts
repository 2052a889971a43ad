import { z } from "zod";
import { id, time } from "@/lib/contract/schemas/primitives";

export const rejectionReason = z.enum([
  "invalid_json",
  "too_large",
  "invalid_event",
  "unknown_tenant",
  "failed_schema",
  "idempotency_conflict",
]);

export type RejectionReason = z.output<typeof rejectionReason>;

export const rejectedMessage = z
  .object({
    id: id("rej"),
    message_id: z.string().describe("The message's identity in its source."),
    tenant: z.string().nullable().describe("The tenant that the message names, if that could be read."),
    reason: rejectionReason,
    detail: z.string().describe("What is wrong with the message."),
    headers: z.record(z.string(), z.string()),
    body: z.string(),
    body_encoding: z.enum(["utf8", "base64"]).describe("A body that is not UTF-8 is returned in Base64."),
    body_truncated: z.boolean().describe("A list has the first 4 KiB of each body. Up to 16 MiB are stored."),
    size_bytes: z.int(),
    created_at: time,
  })
  .meta({ id: "RejectedMessage" });

export type RejectedMessage = z.output<typeof rejectedMessage>;
