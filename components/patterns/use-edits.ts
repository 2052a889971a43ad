import { useState } from "react";

/** A form's values: the saved ones, which follow the server, with the user's edits on top. */
export function useEdits<Values extends object>(saved: Values) {
  const [edits, setEdits] = useState<Partial<Values>>({});
  const keepOnly = (from: Partial<Values>, other: Partial<Values>) =>
    Object.fromEntries(
      Object.entries(from).filter(([name, value]) => value !== other[name as keyof Values]),
    ) as Partial<Values>;
  const changes = keepOnly(edits, saved);
  return {
    values: { ...saved, ...edits } as Values,
    /** The values that differ from the saved ones. Send only these, so that other users' changes stay. */
    changes,
    isEdited: Object.keys(changes).length > 0,
    edit: (change: Partial<Values>) => setEdits((current) => ({ ...current, ...change })),
    discard: () => setEdits({}),
    /** Call it after a save. It drops the edits as they were when the save began, and keeps what was typed since. */
    markSaved: () => setEdits((current) => keepOnly(current, edits)),
  };
}
