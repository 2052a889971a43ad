import { parseAsNativeArrayOf, parseAsString, useQueryState } from "nuqs";
import { useEffect, useRef } from "react";

/** Limits the length of the URL. */
const MAX_CURSORS = 20;

const PAGES = parseAsNativeArrayOf(parseAsString);

const shortHash = (text: string) =>
  [...text].reduce((hash, character) => (hash * 31 + character.codePointAt(0)!) >>> 0, 0).toString(36);

/**
 * A list's page, kept in the URL as `page=<list>.<cursor>.<cursor>`, once for each list. The API pages only forward,
 * so the earlier cursors are the way back. An empty one stands for those that no longer fit.
 */
export function useUrlCursor(listId: string) {
  const [pages, setPages] = useQueryState("page", PAGES);
  const prefix = `${shortHash(listId)}.`;
  const cursors =
    pages
      .find((page) => page.startsWith(prefix))
      ?.split(".")
      .slice(1) ?? [];

  // Otherwise, removing a filter would return to the page that was open before the filter was set.
  const lastPrefix = useRef(prefix);
  useEffect(() => {
    const kept = pages.filter(
      (page) => lastPrefix.current === prefix || !page.startsWith(lastPrefix.current),
    );
    lastPrefix.current = prefix;
    if (kept.length < pages.length) void setPages(kept);
  }, [prefix, pages, setPages]);

  function goTo(cursors: string[]) {
    const fitting = cursors.length > MAX_CURSORS ? ["", ...cursors.slice(-MAX_CURSORS)] : cursors;
    const others = pages.filter((page) => !page.startsWith(prefix));
    void setPages(fitting.at(-1) ? [...others, prefix + fitting.join(".")] : others, { history: "push" });
  }
  return {
    cursor: cursors.at(-1),
    backSkipsPages: cursors.at(-2) === "",
    back: () => goTo(cursors.slice(0, -1)),
    forward: (next: string) => goTo([...cursors, next]),
  };
}
