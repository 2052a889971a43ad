import { z } from "zod";
import { LIMITS } from "@/lib/contract/limits";
import { attempt, deadLetterCause, delivery } from "./delivery";
import { id, time } from "./primitives";

export const deadLetterIds = z
  .array(id("dlv"))
  .min(1)
  .max(LIMITS.selectedDeadLetters)
  .describe("Only these dead letters.");

export const causeGroup = z
  .object({ cause: deadLetterCause, count: z.int(), oldest_at: time, newest_at: time })
  .meta({ id: "DeadLetterCause" });

export const exportedDeadLetter = z
  .object({
    ...delivery.pick({
      id: true,
      tenant: true,
      created_at: true,
      endpoint_id: true,
      event_id: true,
      event_type: true,
      cause: true,
      failure_reason: true,
      attempt_count: true,
    }).shape,
    url: z.string().describe("The URL of the last attempt, or the endpoint's URL if there was none."),
    ...attempt.pick({ http_status: true, error: true, response_body: true }).shape,
    payload: z
      .string()
      .nullable()
      .describe("The event's `data` as JSON text, byte for byte. Null if it was erased during the export."),
  })
  .meta({ id: "ExportedDeadLetter" });

export type ExportedDeadLetter = z.output<typeof exportedDeadLetter>;
