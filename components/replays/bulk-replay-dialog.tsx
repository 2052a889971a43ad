import { useQuery, useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import { useEffect, useState } from "react";
import { useApi } from "@/components/auth/session";
import { Button, buttonClass } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Alert } from "@/components/ui/alert";
import { errorText } from "@/components/ui/error-text";
import { BulkReplayForm, type ReplayScope } from "./bulk-replay-form";
import { ReplayProgress, type Replay } from "./replay-progress";

interface BulkReplayDialogProps extends ReplayScope {
  /** `started` is true if a replay was created. */
  onClose(started: boolean): void;
}

/** Counts first, then replays, then shows the progress. Render it only while it is open. */
export function BulkReplayDialog({ onClose, ...scope }: BulkReplayDialogProps) {
  const [started, setStarted] = useState<Replay>();
  const close = () => onClose(Boolean(started));
  return (
    <Dialog
      title={scope.deliveryIds ? "Replay selected deliveries" : "Bulk replay"}
      description="Each event is sent again with its original ID."
      onClose={close}
    >
      {started ? (
        <Started replay={started} onClose={close} />
      ) : (
        <BulkReplayForm {...scope} onStarted={setStarted} onCancel={close} />
      )}
    </Dialog>
  );
}

const PROGRESS_REFRESH_MS = 500;

function Started({ replay: first, onClose }: { replay: Replay; onClose(): void }) {
  const api = useApi();
  const queries = useQueryClient();
  const { data: replay, error } = useQuery({
    queryKey: ["replays", first.id],
    queryFn: () => api.replays.get({ id: first.id }),
    initialData: first,
    refetchInterval: ({ state }) => state.data?.status === "running" && PROGRESS_REFRESH_MS,
  });
  const running = replay.status === "running";
  useEffect(() => {
    if (!running) void queries.invalidateQueries();
  }, [running, queries]);

  const log = new URLSearchParams({
    since: replay.created_at,
    ...(replay.endpoint_id && { endpoint_id: replay.endpoint_id }),
  });
  return (
    <>
      {error && (
        <Alert tone="warning" role="alert">
          {errorText(error)}
        </Alert>
      )}
      <ReplayProgress replay={replay} />
      <p className="text-compact text-muted">
        {running
          ? "You can close this dialog. The replay continues in the background."
          : "Deliveries are sent as fast as the endpoint's limits allow."}
      </p>
      <DialogActions>
        <Link href={`/portal/deliveries?${log}`} className={buttonClass("secondary")}>
          View deliveries
        </Link>
        <Button variant="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </>
  );
}
