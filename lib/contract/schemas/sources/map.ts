import { z } from "zod";
import { ANY_ELEMENT, parsePath } from "@/lib/contract/filter-path";
import { eventType, tenantId, text } from "@/lib/contract/schemas/primitives";

const path = text(500)
  .refine(
    (field) => parsePath(field)?.includes(ANY_ELEMENT) === false,
    'Give the path to one value in the body, such as "order.customer_id" or "items[0].id".',
  )
  .describe("A path in the message's body.");

const mapping = (constant: z.ZodString) =>
  z
    .strictObject({
      path: path.optional(),
      header: text(255).min(1).describe("The name of a header.").optional(),
      value: constant.describe("A constant.").optional(),
    })
    .refine((given) => Object.keys(given).length === 1, "Give exactly one of path, header and value.")
    .optional();

const anyText = mapping(text(255).min(1));

export const sourceMap = z
  .strictObject({
    tenant: mapping(tenantId),
    type: mapping(eventType),
    data: anyText,
    idempotency_key: anyText.refine(
      (given) => given?.value === undefined,
      "A constant would make every message a duplicate of the first. Give a path or a header.",
    ),
    ordering_key: anyText,
    timestamp: anyText,
    version: anyText,
    source: anyText,
  })
  .meta({
    id: "SourceMap",
    description:
      "Where each field of the event comes from. With `type` or `data`, the message may have any shape, and `data` defaults to the whole body.",
  });

export type SourceMap = z.output<typeof sourceMap>;
