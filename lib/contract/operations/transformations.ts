import { z } from "zod";
import { LIMITS } from "@/lib/contract/limits";
import { operation } from "@/lib/contract/operation";
import { format } from "@/lib/contract/schemas/format-config";
import { eventData } from "@/lib/contract/schemas/new-event";
import { eventType, id } from "@/lib/contract/schemas/primitives";
import { expressionOrPreset } from "@/lib/contract/schemas/transformation";
import { TRANSFORMATION_ERROR_TYPES } from "@/lib/contract/transformation";

export const preview = operation({
  method: "POST",
  path: "/v1/transformations/preview",
  summary: "Preview a transformation",
  description:
    "Runs the transformation on a stored event or on sample data, under the same limits as for a delivery. Nothing is sent.",
  permission: "read",
  body: z.strictObject({
    transformation: expressionOrPreset,
    format: format.optional(),
    event_id: id("evt").optional().describe("Use instead of `type` and `data`."),
    type: eventType.optional().describe("Defaults to `webhook.test`."),
    data: eventData.optional().describe("Defaults to the event type's `example`."),
  }),
  rawJsonInBody: ["data"],
  maxBodyBytes: LIMITS.dataBytes + LIMITS.bodyBytes,
  payloadSourceId: (input: { event_id?: string }) => input.event_id,
  response: z.object({
    input: z.string().describe("The JSON that the expression read."),
    body: z.string().nullable().describe("What would be sent."),
    error_type: z.enum(TRANSFORMATION_ERROR_TYPES).nullable(),
    error: z.string().nullable(),
  }),
});
