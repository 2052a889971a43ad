import { useRef, type SyntheticEvent } from "react";

function snapshotOf(form: HTMLFormElement): string {
  const controls = form.querySelectorAll<HTMLInputElement>("input:not([type=search]), select, textarea");
  return JSON.stringify([...controls].map(({ value, checked }) => [value, checked]));
}

/** Tracks whether the user has changed a form's controls since it was opened or submitted. */
export function useFormChanges() {
  const state = useRef<{ form?: HTMLFormElement; before?: string }>({});
  // Values can load or refresh at any time, so they are read just before the first change.
  const remember = ({ currentTarget }: SyntheticEvent<HTMLFormElement>) => {
    if (!state.current.form) state.current = { before: snapshotOf(currentTarget) };
  };
  return {
    handlers: {
      onFocusCapture: remember,
      onPointerDownCapture: remember,
      onKeyDownCapture: remember,
      onChange({ currentTarget, target }: SyntheticEvent<HTMLFormElement>) {
        // React also bubbles events from a dialog that the form renders.
        if (currentTarget.contains(target as Node)) state.current = { ...state.current, form: currentTarget };
      },
    },
    isChanged: () =>
      state.current.form !== undefined && snapshotOf(state.current.form) !== state.current.before,
    /** Counts the current values as saved. Returns a function that takes this back. */
    markSaved(form: HTMLFormElement) {
      const earlier = state.current;
      state.current = { before: snapshotOf(form) };
      return () => void (state.current = { ...state.current, ...earlier });
    },
  };
}
