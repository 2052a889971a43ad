import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/services/service";
import { presentEventType, storedJson, type Entry } from "./record";
import { saveEntries } from "./save";

export const updateEventType = service(operations.eventTypes.update, async (input, { actor }, { db }) => {
  const { name, internal, deprecated, validate } = input;
  const description = input.description === null ? "" : input.description;
  const example = input.example && storedJson(input.example);
  const guard = (before: Entry | null) => {
    if (!before) throw notFound("event type", name);
  };
  const [saved] = await saveEntries(db, actor, [
    { name, guard, fields: { description, example, internal, deprecated, validate } },
  ]);
  return presentEventType(saved!.entry);
});
