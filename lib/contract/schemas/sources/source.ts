import { z } from "zod";
import { readOnly, time } from "@/lib/contract/schemas/primitives";
import { kafka } from "./kafka";
import { sourceMap } from "./map";
import { postgres } from "./postgres";
import { sqs } from "./sqs";

export const SOURCE_KINDS = { postgres, kafka, sqs };
export type SourceKindName = keyof typeof SOURCE_KINDS;

export const sourceName = z
  .string()
  .regex(
    /^[a-z0-9][a-z0-9_-]{0,63}$/,
    "Use up to 64 lower-case letters, digits, _ and -, starting with a letter or digit.",
  )
  .meta({ example: "orders" });

const kind = z.enum(Object.keys(SOURCE_KINDS) as [SourceKindName, ...SourceKindName[]]);

/** Which settings are required, and their defaults, depend on `kind`. The kind's own schema applies both. */
function optionalSettings<Shape extends z.ZodRawShape>(name: SourceKindName, { shape }: { shape: Shape }) {
  const fields = Object.entries(shape as unknown as Record<string, z.ZodType>).map(([field, schema]) => {
    const isWrapped = schema instanceof z.ZodDefault || schema instanceof z.ZodOptional;
    const inner = isWrapped ? (schema.unwrap() as z.ZodType) : schema;
    const { success: isOptional, data: fallback } = schema.safeParse(undefined);
    const description = [
      `${isOptional ? "For" : "Required for"} the kind \`${name}\`.`,
      schema.description ?? inner.description,
      fallback !== undefined && `Defaults to \`${JSON.stringify(fallback)}\`.`,
    ];
    return [field, inner.describe(description.filter(Boolean).join(" ")).optional()];
  });
  return Object.fromEntries(fields) as { [Field in keyof Shape]: z.ZodOptional<Shape[Field]> };
}

const settings = {
  ...optionalSettings("postgres", postgres.schema),
  ...optionalSettings("kafka", kafka.schema),
  ...optionalSettings("sqs", sqs.schema),
};

const createTenants = z
  .boolean()
  .describe("Create a message's tenant if it is unknown, unless it was deleted.");

const state = {
  name: sourceName,
  status: z.enum(["running", "paused", "failing"]),
  error: z.string().nullable().describe("Why the source is failing."),
  lag: z
    .int()
    .nullable()
    .describe("How many messages were waiting at the last measurement, if there was one."),
  lag_seconds: z.int().nullable().describe("The age of the oldest waiting message, if the kind reports it."),
  accepted: z.int().describe("Messages that became events. Duplicates are not counted."),
  rejected: z.int().describe("Messages that were rejected, including those since retried or discarded."),
  rejected_pending: z.int().describe("Rejected messages that are waiting to be retried or discarded."),
  created_at: time,
  updated_at: time,
};

export const SOURCE_STATE_FIELDS = Object.keys(state);

export const newSource = z.strictObject({
  kind,
  ...settings,
  map: sourceMap.nullish(),
  create_tenants: createTenants.default(false),
  ...(Object.fromEntries(SOURCE_STATE_FIELDS.map((field) => [field, readOnly])) as object),
});

export const source = z
  .object({ ...state, kind, ...settings, map: sourceMap.nullable(), create_tenants: createTenants })
  .meta({ id: "Source" });

export type Source = z.output<typeof source>;
