import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { presentEventType, storedJson, type EventTypeRecord } from "./store";
import { saveEventTypes } from "./save";

export const updateEventType = service(operations.eventTypes.update, async (input, { actor }, { db }) => {
  const { name, internal, deprecated, validate } = input;
  const description = input.description === null ? "" : input.description;
  const example = input.example && storedJson(input.example);
  const guard = (before: EventTypeRecord | null) => {
    if (!before) throw notFound("event type", name);
  };
  const [saved] = await saveEventTypes(db, actor, [
    { name, guard, fields: { description, example, internal, deprecated, validate } },
  ]);
  return presentEventType(saved!.entry);
});
