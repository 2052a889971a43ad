import { Undo2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { ErrorState } from "@/components/patterns/empty-state";
import { formatCount } from "@/components/patterns/format";
import { Time } from "@/components/patterns/time";
import { ReplayProgress, type Replay } from "@/components/replays/replay-progress";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Progress } from "@/components/ui/progress";
import type { Selection } from "@/lib/contract/schemas/selection";
import type { Client } from "@/sdk";
import { BulkActionDialog, useCanActOn } from "./bulk-action-dialog";
import { BEGINNING, countDeliveries, describeSelection } from "./selection";

type Cancellation = Awaited<ReturnType<Client["cancellations"]["get"]>>;

interface RecentTasksProps<Task> {
  title: string;
  list: { tasks: Task[]; error: Error | null; retry(): unknown };
  children(task: Task): ReactNode;
}

export function RecentTasks<Task extends { id: string }>({ title, list, children }: RecentTasksProps<Task>) {
  const { tasks, error, retry } = list;
  if (tasks.length === 0 && !error) return null;
  return (
    <Card title={title} className="flex-1 basis-96">
      {error && <ErrorState error={error} retry={retry} />}
      <ul aria-label={title} className="space-y-4">
        {tasks.map((task) => (
          <li key={task.id} className="space-y-2 border-t pt-3">
            {children(task)}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Scope({ selection, startedAt }: { selection: Selection; startedAt: string }) {
  return (
    <p className="text-compact wrap-anywhere text-muted">
      {describeSelection(selection)} · Started <Time value={startedAt} relative />
    </p>
  );
}

export function CancellationItem({ cancellation }: { cancellation: Cancellation }) {
  const { selection, status, total, cancelled, created_at } = cancellation;
  const [undoing, setUndoing] = useState(false);
  const canUndo = useCanActOn(selection) && status === "done" && cancelled > 0;
  // The cancellation did not cover the deliveries that were created after it.
  const { until = created_at } = selection;
  const covered = { ...selection, until: Date.parse(until) < Date.parse(created_at) ? until : created_at };
  return (
    <>
      <div className="flex min-h-8 items-center justify-between gap-4">
        <p role="status" className="font-medium tabular-nums">
          {status === "running"
            ? `Cancelling: ${formatCount(cancelled)} of ${formatCount(total)}`
            : `Cancelled ${countDeliveries(cancelled)}.`}
          {status === "done" &&
            cancelled < total &&
            ` Another ${formatCount(total - cancelled)} had already ended.`}
        </p>
        {canUndo && (
          <Button icon={Undo2} onClick={() => setUndoing(true)}>
            Undo
          </Button>
        )}
      </div>
      <Progress label="Cancellation" value={cancelled} max={total} />
      <Scope selection={selection} startedAt={created_at} />
      {undoing && (
        <BulkActionDialog name="replayCancelled" selection={covered} onClose={() => setUndoing(false)} />
      )}
    </>
  );
}

export function ReplayItem({ replay }: { replay: Replay }) {
  const { tenant, endpoint_id, event_type, tag, cause, since, until } = replay;
  const given = Object.entries({ tenant, endpoint_id, event_type, tag, cause, since, until });
  const selection = Object.fromEntries(given.filter(([, value]) => value && value !== BEGINNING));
  return (
    <>
      <ReplayProgress replay={replay} />
      <Scope selection={selection} startedAt={replay.created_at} />
    </>
  );
}
