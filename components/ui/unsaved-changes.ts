import { createContext, use, useEffect, useEffectEvent, useId, useMemo } from "react";

/** The ids of the dialogs, sheets and tabs around a component. Closing any of them would discard its edits. */
export const EditScope = createContext<readonly string[]>([]);

/** A new scope's id, and the value for its <EditScope>. */
export function useEditScope() {
  const [id, outer] = [useId(), use(EditScope)];
  return [id, useMemo(() => [...outer, id], [outer, id])] as const;
}

const editors = new Set<{ scopes: readonly string[]; isUnsaved(): boolean }>();

/** Asks before the user leaves while there are unsaved edits. <Form> calls this, so only other editors need to. */
export function useUnsavedChanges(unsaved: boolean | (() => boolean)): void {
  const scopes = use(EditScope);
  const isUnsaved = useEffectEvent(() => (typeof unsaved === "function" ? unsaved() : unsaved));
  useEffect(() => {
    const editor = { scopes, isUnsaved: () => isUnsaved() };
    editors.add(editor);
    return () => void editors.delete(editor);
  }, [scopes]);
}

let isDiscarding = false;

export const hasUnsavedChanges = (scope?: string) =>
  !isDiscarding &&
  [...editors].some(({ scopes, isUnsaved }) => (!scope || scopes.includes(scope)) && isUnsaved());

export interface DiscardQuestion {
  discard(): void;
  keep?: (() => void) | undefined;
}

let ask: (question: DiscardQuestion) => void = () => {};

export const onDiscardQuestion = (show: typeof ask) => void (ask = show);

/** Calls `leave` at once if nothing is unsaved (within `scope`), or else after the user has agreed. */
export function confirmDiscard(
  leave: () => unknown,
  { scope, keep }: { scope?: string; keep?: () => void } = {},
): void {
  if (!hasUnsavedChanges(scope)) return void leave();
  ask({ keep, discard: () => void leaveWithoutAsking(leave) });
}

/** `leave` may click a link or unload the page, which must not ask again. */
async function leaveWithoutAsking(leave: () => unknown): Promise<void> {
  isDiscarding = true;
  try {
    await leave();
  } finally {
    isDiscarding = false;
  }
}
