import { parseAsString, useQueryStates } from "nuqs";

export type UrlState<Key extends string> = Partial<Record<Key, string>>;

/** The search text and the open row change with each key press, so only setting or removing them is a step for Back. */
const CHANGES_OFTEN = ["q", "open"];

/** Query parameters as state, which Back undoes. A change is merged in, and `undefined` or "" removes one. */
export function useUrlState<const Key extends string>(keys: readonly Key[]) {
  const [state, setState] = useQueryStates(Object.fromEntries(keys.map((key) => [key, parseAsString])), {
    history: "push",
  });
  const values = Object.fromEntries(Object.entries(state).filter(([, value]) => value)) as UrlState<Key>;
  function change(changes: UrlState<Key>) {
    const changed = Object.entries<string | undefined>(changes)
      .map(([key, value]) => [key, value || null] as const)
      .filter(([key, value]) => value !== (state[key] ?? null));
    if (changed.length === 0) return;
    const isSameStep = changed.every(([key, value]) => CHANGES_OFTEN.includes(key) && value && state[key]);
    void setState(Object.fromEntries(changed), { history: isSameStep ? "replace" : "push" });
  }
  return [values, change, () => void setState(null)] as const;
}

/** The id of the row whose sheet is open. */
export function useOpenRow() {
  const [{ open }, change] = useUrlState(["open"]);
  return [open, (id?: string) => change({ open: id })] as const;
}
