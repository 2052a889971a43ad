import { z } from "zod";
import { attempt, deadLetterCause, delivery } from "./delivery";
import { time } from "./primitives";

export const causeGroup = z
  .object({ cause: deadLetterCause, count: z.int(), oldest_at: time, newest_at: time })
  .meta({ id: "DeadLetterCause" });

export const exportedDeadLetter = z
  .object({
    ...delivery.pick({
      id: true,
      created_at: true,
      endpoint_id: true,
      event_id: true,
      event_type: true,
      cause: true,
      failure_reason: true,
      attempt_count: true,
    }).shape,
    url: z.string().describe("The endpoint's current URL."),
    ...attempt.pick({ http_status: true, error: true, response_body: true }).shape,
    payload: z
      .string()
      .nullable()
      .describe("The event's `data` as JSON text, byte for byte. Null once erased."),
  })
  .meta({ id: "ExportedDeadLetter" });

export type ExportedDeadLetter = z.output<typeof exportedDeadLetter>;
