import { Clock, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { counted, formatDuration } from "@/components/patterns/format";
import { StatusBadge } from "@/components/patterns/status-badge";
import { Time } from "@/components/patterns/time";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { AttemptReply, DeliveryReply } from "@/lib/contract/schemas/delivery";
import { useDelivery } from "./use-delivery";
import { adviceFor, ENDINGS, WAITS } from "./wording";

interface DiagnosisProps {
  delivery: DeliveryReply & { attempts: AttemptReply[] };
  onOpen(id: string): void;
}

/** What became of a delivery, why, and what happens next. */
export function Diagnosis({ delivery, onOpen }: DiagnosisProps) {
  const { status, attempts, failure_reason, delivered_at, created_at, replayed_by } = delivery;
  const last = attempts.at(-1);
  const ending = failure_reason && ENDINGS[failure_reason];
  let outcome: ReactNode;
  if (delivered_at) {
    const took = formatDuration(Math.max(Date.parse(delivered_at) - Date.parse(created_at), 0));
    outcome = (
      <Notice tone="success" title="The receiver accepted it.">
        It took {counted(delivery.attempt_count, "attempt")} and {took} in all.
      </Notice>
    );
  } else if (status === "cancelled") {
    outcome = <Notice tone="neutral" title={ending} />;
  } else if (last?.error) {
    outcome = (
      <Notice tone="danger" title={last.error}>
        {(ending ?? adviceFor(last.http_status)) && <p>{[adviceFor(last.http_status), ending].join(" ")}</p>}
      </Notice>
    );
  } else if (ending) {
    outcome = <Notice tone="danger" title={ending} />;
  }
  return (
    <div className="space-y-2 empty:hidden">
      {outcome}
      <Wait delivery={delivery} onOpen={onOpen} />
      {replayed_by && <LatestReplay id={replayed_by} onOpen={onOpen} />}
    </div>
  );
}

function Wait({ delivery: { waiting_for, next_attempt_at, blocked_by }, onOpen }: DiagnosisProps) {
  if (!waiting_for) return null;
  const blocker = waiting_for === "ordering" && blocked_by && (
    <Button variant="secondary" onClick={() => onOpen(blocked_by)}>
      Open the one ahead
    </Button>
  );
  return (
    <Notice tone="warning" icon={Clock} title={WAITS[waiting_for].long} actions={blocker}>
      {next_attempt_at && Date.parse(next_attempt_at) > Date.now() && (
        <p>
          Next attempt no sooner than <Time value={next_attempt_at} /> (
          <Time value={next_attempt_at} relative />
          ).
        </p>
      )}
    </Notice>
  );
}

function LatestReplay({ id, onOpen }: { id: string; onOpen(id: string): void }) {
  const replay = useDelivery(id).data;
  const title = replay && (
    <>
      <span className="mr-1.5">
        Replayed <Time value={replay.created_at} relative />
      </span>{" "}
      <StatusBadge status={replay.status} />
    </>
  );
  const open = (
    <Button variant="secondary" onClick={() => onOpen(id)} className="-my-1.5">
      Open the replay
    </Button>
  );
  return <Notice tone="neutral" role="status" icon={RotateCw} title={title ?? "Replayed"} actions={open} />;
}
