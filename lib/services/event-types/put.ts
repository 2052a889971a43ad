import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/services/service";
import { presentEventType, storedJson } from "./record";
import { saveEntries } from "./save";

export const putEventType = service(operations.eventTypes.put, async (input, { actor }, { db }) => {
  // A script that only knows of descriptions must not expose a type by leaving `internal` out.
  const { name, internal, deprecated, validate } = input;
  const words = { description: input.description ?? "", example: storedJson(input.example) };
  const [saved] = await saveEntries(db, actor, [
    { name, fields: { ...words, internal, deprecated, validate } },
  ]);
  return { ...presentEventType(saved!.entry), createdNothing: saved!.before !== null };
});
