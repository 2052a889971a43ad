import { z } from "zod";
import { idPattern, type IdPrefix } from "@/lib/contract/ids";
import { RawJson } from "@/lib/contract/raw-json";

/** Postgres cannot store a NUL, and would silently replace half a surrogate pair. */
export const text = (maxLength: number) =>
  z
    .string()
    .max(maxLength, { abort: true })
    .refine((value) => !value.includes("\0"), "Remove the NUL character (\\u0000).")
    .refine((value) => value.isWellFormed(), "Remove the unpaired surrogate: it is not Unicode text.");

export const id = (prefix: IdPrefix) =>
  z
    .string()
    .regex(idPattern(prefix), `Give an id that starts with ${prefix}_, as the API returned it.`)
    .meta({ example: `${prefix}_01a0f3c2b6d07c3e8f1b52a9c4d7e610` });

const TENANT_ID_RULE = "1 to 256 printable ASCII characters, without a space or any of / \\ % ? #";

export const tenantId = z
  .string()
  .regex(/^[!"$&-.0->@-\x5B\x5D-~]{1,256}$/, `Use ${TENANT_ID_RULE}.`)
  .refine((value) => value !== "." && value !== "..", 'A URL cannot hold the id "." or "..". Use another id.')
  .meta({ description: `Your own id for the customer: ${TENANT_ID_RULE}.`, example: "acme" });

export const EVENT_TYPE = /^[A-Za-z0-9_:/-]+(\.[A-Za-z0-9_:/-]+)*$/;

export const eventType = z
  .string()
  .max(255, { abort: true })
  .regex(
    EVENT_TYPE,
    'Use letters, digits and _ - . : /, with text on both sides of each dot, such as "payment.completed" or "orders/create".',
  )
  .meta({ example: "payment.completed" });

export const eventTypePattern = z
  .string()
  .max(255, { abort: true })
  .regex(
    /^([A-Za-z0-9_:/-]+\.)*([A-Za-z0-9_:/-]+|([A-Za-z0-9_:/-]*[:/])?\*)$/,
    'Use an exact type such as "payment.completed", a prefix such as "payment.*" or "orders/*", or "*".',
  )
  .meta({ example: "payment.*" });

export const time = z.iso.datetime({
  offset: true,
  error: 'Give an RFC 3339 time with an offset, such as "2026-07-01T09:30:00Z". In a URL, write + as %2B.',
});

/** A boolean in a query string. */
export const flag = z.stringbool({ truthy: ["true"], falsy: ["false"], error: 'Use "true" or "false".' });

export const pageQuery = {
  limit: z.coerce.number<number>().int().min(1).max(250).default(50),
  cursor: text(200)
    .optional()
    .describe("The `next_cursor` of the previous page. Omit it, or leave it empty, for the first page."),
};

export const periodQuery = {
  since: time.optional().describe("Created at or after this time."),
  until: time.optional().describe("Created before this time."),
};

export const page = <Item extends z.ZodType>(item: Item) =>
  z.object({ data: z.array(item), next_cursor: z.string().nullable() });

/** A field that its operation lists in `rawJsonInBody`. */
export const rawJson = z
  .unknown()
  .refine((value) => value instanceof RawJson, {
    error: "This is required. Give any JSON value.",
    abort: true,
  })
  .transform((value) => value as RawJson);

/** A field that its operation lists in `rawJsonInResponse`. */
export const rawJsonResponse = (description: string) =>
  z.unknown().describe(description) as z.ZodType<RawJson | null>;

/** A response field that updates accept and ignore, so that a response can be sent back as a request. */
export const readOnly = z.unknown().optional().meta({ readOnly: true });
