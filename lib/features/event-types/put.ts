import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { presentEventType, storedJson } from "./store";
import { saveEventTypes } from "./save";

export const putEventType = service(operations.eventTypes.put, async (input, { actor }, { db }) => {
  // A script that sets only descriptions must not expose an event type by omitting `internal`.
  const { name, internal, deprecated, validate } = input;
  const replaced = { description: input.description ?? "", example: storedJson(input.example) };
  const [saved] = await saveEventTypes(db, actor, [
    { name, fields: { ...replaced, internal, deprecated, validate } },
  ]);
  return { ...presentEventType(saved!.entry), createdNothing: saved!.before !== null };
});
