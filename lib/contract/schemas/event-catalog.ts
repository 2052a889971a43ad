import { z } from "zod";
import { eventTypeFields, jsonSchema, warnings } from "./event-type";
import { eventVersion } from "./new-event";
import { eventType } from "./primitives";

const { description, example } = eventTypeFields.shape;
const off = z.boolean().default(false);

function uniqueBy<Key extends string>(key: Key) {
  return (items: Record<Key, string>[], context: z.RefinementCtx) => {
    const seen = new Set<string>();
    for (const [index, { [key]: value }] of items.entries()) {
      if (seen.has(value))
        context.addIssue({
          code: "custom",
          path: [index, key],
          message: `"${value}" is listed twice. Keep one.`,
        });
      seen.add(value);
    }
  };
}

const catalogVersion = z.strictObject({
  version: eventVersion,
  deprecated: off,
  schema: jsonSchema.optional(),
  example,
});

const catalogType = z.strictObject({
  name: eventType,
  description,
  // Has no default, so that omitting it cannot expose an internal type.
  internal: z.boolean().optional(),
  deprecated: off,
  validate: off,
  example,
  /** Oldest first. */
  versions: z.array(catalogVersion).superRefine(uniqueBy("version")).default([]),
});

export type CatalogType = z.output<typeof catalogType>;

/** The file of `hookhaul event-types export` and `sync`. */
export const eventCatalog = z.strictObject({
  event_types: z.array(catalogType).superRefine(uniqueBy("name")),
});

export const CATALOG_RAW_JSON = [
  "event_types.*.example",
  "event_types.*.versions.*.schema",
  "event_types.*.versions.*.example",
];

export const syncedType = z
  .object({
    name: eventType,
    outcome: z
      .enum(["created", "updated", "unchanged", "deleted", "kept"])
      .describe("`kept` is an event type that the request does not have, and that `prune` would delete."),
    saved_versions: z.array(eventVersion),
    deleted_versions: z.array(eventVersion),
    warnings,
  })
  .meta({ id: "SyncedEventType" });

export type SyncedType = z.output<typeof syncedType>;
