import { z } from "zod";
import { LIMITS } from "@/lib/contract/limits";
import { eventData, eventVersion } from "./new-event";
import { eventType, id, rawJsonResponse, readOnly, text, time, rawJson } from "./primitives";

const description = text(4096);
const EXAMPLE = "A typical `data`. Test events of this type carry it.";
const SCHEMA = "A JSON Schema for `data`: 2020-12, or 2019-09 or draft-07 where its `$schema` says so.";
const example = eventData.optional().meta({ description: EXAMPLE, example: { amount: 4999 } });

const FLAGS = {
  internal: "Never routed or shown to tenants.",
  deprecated: "Shown to tenants as deprecated. Events are still delivered.",
  validate: "Events whose `data` does not match the type's schema are rejected.",
};
const flagResponse = (name: keyof typeof FLAGS) => z.boolean().meta({ description: FLAGS[name] });
const flagInput = (name: keyof typeof FLAGS) =>
  z.boolean().optional().describe(`${FLAGS[name]} Initially false, and unchanged if omitted.`);

export const dryRun = z.boolean().optional().describe("Returns the same response without saving anything.");

export const eventTypeFields = z.strictObject({
  description: description.nullish(),
  example,
  internal: flagInput("internal"),
  deprecated: flagInput("deprecated"),
  validate: flagInput("validate"),
  name: readOnly,
  versions: readOnly,
  has_schema: readOnly,
  created_at: readOnly,
  updated_at: readOnly,
});

export const eventTypeResponse = z
  .object({
    name: eventType,
    description,
    example: rawJsonResponse(EXAMPLE),
    internal: flagResponse("internal"),
    deprecated: flagResponse("deprecated"),
    validate: flagResponse("validate"),
    versions: z.array(eventVersion).describe("Newest first."),
    has_schema: z
      .boolean()
      .describe("Whether any version has a schema. Without one, `validate` does not check `data`."),
    created_at: time,
    updated_at: time,
  })
  .meta({ id: "EventType" });

export type EventTypeResponse = z.output<typeof eventTypeResponse>;

export const jsonSchema = rawJson
  .refine(({ kind }) => kind === "object" || kind === "literal", "Give a JSON Schema, which is an object.")
  .refine(({ depth }) => depth <= LIMITS.dataDepth, `Nest the value at most ${LIMITS.dataDepth} levels deep.`)
  .meta({ description: SCHEMA, example: { type: "object", required: ["amount"] } });

export const versionFields = z.strictObject({
  schema: jsonSchema.optional(),
  example,
  deprecated: flagInput("deprecated"),
  dry_run: dryRun,
  name: readOnly,
  version: readOnly,
  created_at: readOnly,
  warnings: readOnly,
});

export const typeVersion = z
  .object({
    name: eventType,
    version: eventVersion,
    schema: rawJsonResponse(SCHEMA),
    example: rawJsonResponse(EXAMPLE),
    deprecated: flagResponse("deprecated"),
    created_at: time,
  })
  .meta({ id: "EventTypeVersion" });

export type TypeVersion = z.output<typeof typeVersion>;

const schemaWarning = z
  .object({
    kind: z.enum([
      "breaks_receivers",
      "breaks_publishers",
      "example_misfit",
      "not_enforceable",
      "not_compared",
    ]),
    field: z.string().meta({ example: "data.amount" }),
    message: z.string().meta({ example: "The field was integer, and is now string." }),
  })
  .meta({ id: "SchemaWarning" });

export type SchemaWarning = z.output<typeof schemaWarning>;

export const warnings = z
  .array(schemaWarning)
  .describe(
    "The result of comparing the schema with the schema that it replaces, or else with the newest version's. Warnings do not block the change.",
  );

export const importedType = z
  .object({
    name: eventType,
    version: eventVersion,
    outcome: z.enum(["created", "updated", "unchanged"]),
    warnings,
  })
  .meta({ id: "ImportedEventType" });

export type ImportedType = z.output<typeof importedType>;

export const versionPin = z.object({ name: eventType, version: eventVersion }).meta({ id: "VersionPin" });

export const recentEventType = z
  .object({
    name: eventType,
    last_event_id: id("evt"),
    last_published_at: time,
  })
  .meta({ id: "RecentEventType" });
