import { invalidField } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import type { RawJson } from "@/lib/contract/raw-json";
import { eventTypeFields } from "@/lib/contract/schemas/event-type";
import { eventVersion } from "@/lib/contract/schemas/new-event";
import { runSchemaTask } from "./run-schema-task";
import { service } from "@/lib/features/common/service";
import { saveEventTypes, type EventTypeChange } from "./save";
import { typeNamesOf } from "./webhook-names";

export const importEventTypes = service(operations.eventTypes.import, async (input, { actor }, { db }) => {
  const { version, changes } = await changesFromOpenApi(input.document, input.version);
  const saved = await saveEventTypes(db, actor, changes, { dryRun: input.dry_run });
  return {
    data: saved.map(({ entry, outcome, warnings }) => ({ name: entry.name, version, outcome, warnings })),
  };
});

/** What an OpenAPI document asks of the catalogue. */
export async function changesFromOpenApi(document: RawJson, named: string | undefined) {
  const text = document.kind === "string" ? (JSON.parse(document.text) as string) : document.text;
  const read = await runSchemaTask("document", { task: "readOpenApi", input: text, size: text.length });
  const { data: version } = eventVersion.safeParse(named ?? read.version);
  if (!version) {
    throw invalidField("version", "Give one: the document has no info.version of up to 64 ASCII characters.");
  }
  const names = typeNamesOf(read.webhooks);
  const changes = read.webhooks.map(
    ({ field, description, deprecated, schema, example }, index): EventTypeChange => {
      const badWords = eventTypeFields.shape.description.safeParse(description).error;
      if (badWords) throw invalidField(`${field}.description`, "Give plain text of up to 4,096 characters.");
      return {
        name: names[index]!,
        fields: { description: description || undefined, deprecated },
        versions: [{ version, schema, example, field: `${field}.` }],
      };
    },
  );
  return { version, changes };
}
