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

export const tenantId = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9_.:@-]{0,127}$/,
    "Use up to 128 letters, digits and _ . : @ -, starting with a letter or digit.",
  )
  .meta({ description: "Your own id for the customer.", example: "acme" });

export const eventType = z
  .string()
  .max(255, { abort: true })
  .regex(
    /^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$/,
    'Use letters, digits, _ and -, in parts separated by dots, such as "payment.completed".',
  )
  .meta({ example: "payment.completed" });

export const eventTypePattern = z
  .string()
  .max(255, { abort: true })
  .regex(
    /^([A-Za-z0-9_-]+\.)*([A-Za-z0-9_-]+|\*)$/,
    'Use an exact type such as "payment.completed", a prefix such as "payment.*", or "*".',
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
  cursor: text(200).optional().meta({ description: "The `next_cursor` of the page before." }),
};

export const periodQuery = {
  since: time.optional().meta({ description: "Created at or after this time." }),
  until: time.optional().meta({ description: "Created before this time." }),
};

export const page = <Item extends z.ZodType>(item: Item) =>
  z.object({ data: z.array(item), next_cursor: z.string().nullable() });

/** A field that its operation lists as `verbatim`. */
export const verbatimJson = z
  .unknown()
  .refine((value) => value instanceof RawJson, {
    error: "This is required. Give any JSON value.",
    abort: true,
  })
  .transform((value) => value as RawJson);

/** A field that its operation lists as `verbatimInReply`. */
export const keptJson = (description: string) =>
  z.unknown().meta({ description }) as z.ZodType<RawJson | null>;

/** A field of a reply, accepted in an edit so that the reply can be sent back. */
export const readOnly = z.unknown().optional().meta({ readOnly: true });
