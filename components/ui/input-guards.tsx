"use client";

import { usePathname, useSearchParams } from "next/navigation";
import { useEffect, useRef, useState } from "react";
import { Button } from "./button";
import { Dialog, DialogActions } from "./dialog";
import { useIgnoreDoubleClicks } from "./double-click";
import {
  confirmDiscard,
  hasUnsavedChanges,
  onDiscardQuestion,
  type DiscardQuestion,
} from "./unsaved-changes";

/** Protects every page from double clicks and from losing unsaved edits. Render it once. */
export function InputGuards() {
  const [question, setQuestion] = useState<DiscardQuestion>();
  useEffect(() => onDiscardQuestion(setQuestion), []);
  useIgnoreDoubleClicks();
  useConfirmNavigation();
  if (!question) return null;

  const answer = (proceed?: () => void) => () => {
    setQuestion(undefined);
    proceed?.();
  };
  return (
    <Dialog
      title="Discard unsaved changes?"
      description="Your changes have not been saved. If you continue, they are lost."
      onClose={answer(question.keep)}
    >
      <DialogActions>
        <Button onClick={answer(question.keep)}>Keep editing</Button>
        <Button variant="danger" onClick={answer(question.discard)}>
          Discard changes
        </Button>
      </DialogActions>
    </Dialog>
  );
}

const pageOf = ({ origin, pathname, search }: Location | HTMLAnchorElement) => origin + pathname + search;

function useConfirmNavigation() {
  const [path, query] = [usePathname(), useSearchParams().toString()];
  const shown = useRef({ page: "", url: "", state: null as unknown });
  useEffect(() => {
    shown.current = { page: pageOf(location), url: location.href, state: history.state };
  }, [path, query]);

  // Listeners on the window run in the order that they were added, and these must precede the router's.
  useEffect(() => {
    const followLink = (event: MouseEvent) => {
      const link = (event.target as Element).closest<HTMLAnchorElement>(
        "a[href]:not([download], [target=_blank])",
      );
      const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
      if (!link || opensElsewhere || pageOf(link) === shown.current.page || !hasUnsavedChanges()) return;
      event.preventDefault();
      event.stopPropagation();
      confirmDiscard(() => link.click());
    };
    // Back cannot be canceled. The router is kept from hearing of it until the user has answered.
    const goBack = (event: PopStateEvent) => {
      if (pageOf(location) === shown.current.page || !hasUnsavedChanges()) return;
      event.stopImmediatePropagation();
      confirmDiscard(() => dispatchEvent(new PopStateEvent("popstate", { state: history.state })), {
        keep: () => history.pushState(shown.current.state, "", shown.current.url),
      });
    };
    const unload = (event: BeforeUnloadEvent) => hasUnsavedChanges() && event.preventDefault();

    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    document.addEventListener("click", followLink, options);
    addEventListener("popstate", goBack, options);
    addEventListener("beforeunload", unload, options);
    return () => listening.abort();
  }, []);
}
