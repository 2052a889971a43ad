import { useEffect } from "react";

const ACTS_ON_CLICK = "button, a, [role=menuitem], [role=option]";

/**
 * Ignores the second click of a double click. By then the first has had its effect, and the pointer may be over
 * another row's button or a new dialog's backdrop. Text and checkboxes still take double clicks, and so does a button
 * with `data-repeatable`.
 */
export function useIgnoreDoubleClicks(): void {
  useEffect(() => {
    let first: Element | undefined;
    let ignoring = false;
    const ignore = (event: MouseEvent) => {
      if (!ignoring || event.detail < 2) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    const press = (event: MouseEvent) => {
      const target = event.target as Element;
      const control = target.closest(ACTS_ON_CLICK);
      if (event.detail < 2) first = control ?? target;
      ignoring = (control ?? target) !== first || control?.hasAttribute("data-repeatable") === false;
      ignore(event);
    };
    const listening = new AbortController();
    addEventListener("mousedown", press, { capture: true, signal: listening.signal });
    addEventListener("click", ignore, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, []);
}
