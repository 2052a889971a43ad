import { clsx } from "clsx";
import { ArrowUp } from "lucide-react";
import { useState, type PointerEvent } from "react";
import { Button } from "@/components/ui/button";
import type { RowNavigation } from "@/components/ui/sheet";
import { usePagedList, type List, type LoadPage } from "./use-paged-list";

export const LIVE_REFRESH_MS = 3000;

/**
 * A list that refreshes itself. While `busy`, or while the pointer is over the element that has `hoverProps`, its rows
 * are updated in place, but are not added, removed or reordered.
 */
export function useLiveList<Row extends { id: string }>(key: unknown[], load: LoadPage<Row>, busy: boolean) {
  const [live, setLive] = useState(true);
  const [hovered, setHovered] = useState(false);
  const fresh = usePagedList(key, load, { refreshMs: live ? LIVE_REFRESH_MS : undefined });
  const [shown, setShown] = useState({ from: fresh, rows: fresh.rows });

  const showFresh = () => setShown({ from: fresh, rows: fresh.rows });
  const samePage = shown.from.pageId === fresh.pageId && !shown.from.outdated;
  const frozen = (busy || (hovered && fresh.rows?.length !== 0)) && samePage && Boolean(shown.rows?.length);
  if (frozen && shown.from.rows !== fresh.rows) {
    const updates = new Map(fresh.rows?.map((row) => [row.id, row]));
    setShown({
      from: { ...shown.from, rows: fresh.rows },
      rows: shown.rows!.map((row) => updates.get(row.id) ?? row),
    });
  } else if (
    !frozen &&
    (shown.rows !== fresh.rows ||
      shown.from.pageId !== fresh.pageId ||
      shown.from.outdated !== fresh.outdated)
  ) {
    showFresh();
  }

  // A row that newer rows pushed to the next page has not been removed.
  const oldest = (fresh.nextPage && fresh.rows?.at(-1)?.id) ?? "";
  // The next page continues from the visible rows, so that no row is skipped or repeated.
  const list: List<Row> = {
    ...fresh,
    rows: shown.rows,
    isRemoved: ({ id }) => frozen && id >= oldest && !fresh.rows?.some((row) => row.id === id),
    nextPage: frozen ? shown.from.nextPage : fresh.nextPage,
  };
  const newest = shown.rows?.[0]?.id ?? "";
  return {
    list,
    hoverProps: {
      onPointerMove: (event: PointerEvent) =>
        setHovered(event.pointerType === "mouse" && (event.target as Element).closest("tbody") !== null),
      onPointerLeave: () => setHovered(false),
    },
    controls: (
      <>
        {frozen && fresh.rows?.some(({ id }) => id > newest) && (
          <Button icon={ArrowUp} onClick={showFresh} className="text-accent">
            Show newer
          </Button>
        )}
        <Button
          variant="ghost"
          title={live ? "Pause updates" : "Resume updates"}
          onClick={() => setLive(!live)}
        >
          <span
            className={clsx(
              "size-2 rounded-full",
              live ? "bg-success ring-3 ring-success/20" : "border border-muted",
            )}
          />
          {live ? "Live" : "Updates paused"}
        </Button>
      </>
    ),
  };
}

/** Lets a sheet step through the rows around the open one. */
export function rowNavigation(
  list: List<{ id: string }>,
  openId: string,
  open: (id: string) => void,
): RowNavigation | undefined {
  const index = list.rows?.findIndex(({ id }) => id === openId) ?? -1;
  if (index < 0) return undefined;
  const stepTo = (row?: { id: string }) => row && (() => open(row.id));
  return { previous: stepTo(list.rows![index - 1]), next: stepTo(list.rows![index + 1]) };
}
