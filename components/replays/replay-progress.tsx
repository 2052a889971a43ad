import { pluralize, formatCount } from "@/components/patterns/format";
import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { useAction } from "@/components/patterns/use-action";
import { useApi, useApiQuery, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Progress } from "@/components/ui/progress";
import type { Client } from "@/sdk";

export type Replay = Awaited<ReturnType<Client["replays"]["get"]>>;

function describeProgress({ status, queued, total }: Replay): string {
  const ofTotal = `${formatCount(queued)} of ${formatCount(total)}`;
  if (status === "running") return `Queued ${ofTotal}`;
  if (status === "cancelled") return `Stopped after ${ofTotal}. Queued deliveries will still be sent.`;
  if (queued < total)
    return `Queued ${ofTotal}. The other deliveries were already replayed, or can no longer be sent.`;
  return `Queued ${pluralize(queued, "delivery", "deliveries")}.`;
}

export function ReplayProgress({ replay }: { replay: Replay }) {
  const api = useApi();
  const stop = useAction(
    () => api.replays.cancel({ id: replay.id }),
    "Replay stopped. Queued deliveries will still be sent.",
  );
  const canStop = useCan("replay") && replay.status === "running";
  return (
    <div className="space-y-2">
      <div className="flex min-h-8 items-center justify-between gap-4">
        <p role="status" className="font-medium tabular-nums">
          {describeProgress(replay)}
        </p>
        {canStop && (
          <Button pending={stop.isPending} onClick={() => stop.mutate()}>
            Stop
          </Button>
        )}
      </div>
      <Progress label="Bulk replay" value={replay.queued} max={replay.total} />
    </div>
  );
}

/** Shows every user's running replays, so that a replay stays visible after its dialog closes. */
export function RunningReplays() {
  const { data } = useApiQuery(["replays", "latest"], (api) => api.replays.list({ limit: 100 }), {
    refetchInterval: LIVE_REFRESH_MS,
  });
  const running = data?.data.filter(({ status }) => status === "running") ?? [];
  if (running.length === 0) return null;
  return (
    <Card title="Replays in progress">
      {running.map((replay) => (
        <ReplayProgress key={replay.id} replay={replay} />
      ))}
    </Card>
  );
}
