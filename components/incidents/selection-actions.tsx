import { Pause } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/auth/session";
import { HoldDialog } from "@/components/holds/hold-dialogs";
import { formatCount } from "@/components/patterns/format";
import { statusName } from "@/components/patterns/status-badge";
import { StatTiles } from "@/components/stats/charts/stat-tiles";
import { Button } from "@/components/ui/button";
import type { Selection } from "@/lib/contract/schemas/selection";
import { BulkActionDialog, useCanActOn, type BulkActionName } from "./bulk-action-dialog";
import { ExportRecipients } from "./export-recipients";
import type { Summary } from "./use-summary";

type Status = keyof Summary["by_status"];

/** The count of each status, with the actions on it. Give it a `key`, so that a new selection closes its dialog. */
export function SelectionActions({
  selection,
  summary,
}: {
  selection: Selection;
  summary: Summary | undefined;
}) {
  const [open, setOpen] = useState<BulkActionName | "hold">();
  const [canHold, canAct] = [useCan("administer"), useCanActOn(selection)];
  const close = () => setOpen(undefined);

  // Each dialog counts for itself, so no action waits for the summary.
  const button = (name: BulkActionName, verb: string, object: string) =>
    canAct && (
      <Button aria-label={`${verb} ${object}`} onClick={() => setOpen(name)}>
        {verb}
      </Button>
    );
  const actions: Record<Status, ReactNode> = {
    pending: !selection.cause && (
      <>
        {canHold && (
          <Button variant="primary" icon={Pause} aria-label="Hold deliveries" onClick={() => setOpen("hold")}>
            Hold
          </Button>
        )}
        {button("cancel", "Cancel", "pending deliveries")}
      </>
    ),
    delivered: !selection.cause && <ExportRecipients selection={selection} />,
    dead_lettered: (
      <>
        {button("replayDeadLetters", "Replay", "dead letters")}
        {button("dismiss", "Dismiss", "dead letters")}
      </>
    ),
    cancelled: !selection.cause && button("replayCancelled", "Replay", "cancelled deliveries"),
  };
  const tiles = (Object.keys(actions) as Status[]).map((status): [string, [ReactNode, ReactNode]] => [
    statusName(status),
    [
      summary ? formatCount(summary.by_status[status]) + (summary.complete ? "" : "+") : "–",
      <div key={status} className="mt-2 flex flex-wrap gap-2 text-ink empty:hidden">
        {actions[status]}
      </div>,
    ],
  ]);

  return (
    <>
      <StatTiles tiles={Object.fromEntries(tiles)} />
      {!canAct && (
        <p className="text-compact text-muted">
          Your role can cancel, replay and dismiss for one tenant at a time. Select a tenant first.
        </p>
      )}
      {open === "hold" ? (
        <HoldDialog
          selection={selection}
          pending={summary?.complete ? summary.by_status.pending : undefined}
          onClose={close}
        />
      ) : (
        open && <BulkActionDialog name={open} selection={selection} onClose={close} />
      )}
    </>
  );
}
