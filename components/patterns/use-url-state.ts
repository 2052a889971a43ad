import { parseAsString, useQueryStates } from "nuqs";

export type UrlState<Key extends string> = Partial<Record<Key, string>>;

/** Query parameters as state. A change is merged in, and `undefined` or "" removes one. */
export function useUrlState<const Key extends string>(keys: readonly Key[]) {
  const [state, setState] = useQueryStates(Object.fromEntries(keys.map((key) => [key, parseAsString])));
  const values = Object.fromEntries(Object.entries(state).filter(([, value]) => value)) as UrlState<Key>;
  const change = (changes: UrlState<Key>) =>
    void setState(
      Object.fromEntries(
        Object.entries<string | undefined>(changes).map(([key, value]) => [key, value || null]),
      ),
    );
  return [values, change, () => void setState(null)] as const;
}

/** The id of the row whose sheet is open. */
export function useOpenRow() {
  const [{ open }, change] = useUrlState(["open"]);
  return [open, (id?: string) => change({ open: id })] as const;
}
