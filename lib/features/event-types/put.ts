import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { presentEventType, storedJson } from "./store";
import { saveEventTypes } from "./save";

export const putEventType = service(operations.eventTypes.put, async (input, { actor }, { db }) => {
  // A script that only knows of descriptions must not expose a type by leaving `internal` out.
  const { name, internal, deprecated, validate } = input;
  const words = { description: input.description ?? "", example: storedJson(input.example) };
  const [saved] = await saveEventTypes(db, actor, [
    { name, fields: { ...words, internal, deprecated, validate } },
  ]);
  return { ...presentEventType(saved!.entry), createdNothing: saved!.before !== null };
});
