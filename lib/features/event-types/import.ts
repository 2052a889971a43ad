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

export async function changesFromOpenApi(document: RawJson, requestedVersion: string | undefined) {
  const text = document.kind === "string" ? (JSON.parse(document.text) as string) : document.text;
  const parsed = await runSchemaTask("readOpenApi", text, { field: "document", bytes: text.length });
  const { data: version } = eventVersion.safeParse(requestedVersion ?? parsed.version);
  if (!version) {
    throw invalidField(
      "version",
      "The document has no info.version of up to 64 ASCII characters. Add info.version, or set version in the request.",
    );
  }
  const names = typeNamesOf(parsed.webhooks);
  const changes = parsed.webhooks.map(
    ({ field, description, deprecated, schema, example }, index): EventTypeChange => {
      const descriptionError = eventTypeFields.shape.description.safeParse(description).error;
      if (descriptionError)
        throw invalidField(
          `${field}.description`,
          "The description must be plain text of up to 4,096 characters.",
        );
      return {
        name: names[index]!,
        fields: { description: description || undefined, deprecated },
        versions: [{ version, schema, example, field: `${field}.` }],
      };
    },
  );
  return { version, changes };
}
