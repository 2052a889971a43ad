import { Archive, Ban, RotateCw, Send } from "lucide-react";
import { useState, type ReactNode } from "react";
import { FormDialog } from "@/components/patterns/form-dialog";
import { formatTime } from "@/components/patterns/format";
import { useApi, useCan } from "@/components/auth/session";
import { useEndpoints } from "@/components/endpoints/endpoint-names";
import { BulkReplayDialog } from "@/components/replays/bulk-replay-dialog";
import { Button } from "@/components/ui/button";
import type { DeliveryResponse } from "@/lib/contract/schemas/delivery";
import { isDismissable, useDismiss, useReplay } from "./use-delivery";

const Note = ({ children }: { children: ReactNode }) => (
  <p className="self-center text-compact text-muted">{children}</p>
);

/** The buttons of a delivery's sheet. */
export function DeliveryActions({
  delivery,
}: {
  delivery: DeliveryResponse & { deliver_at: string | null };
}) {
  const { id, endpoint_id, status, attempt_count, deliver_at } = delivery;
  const [api, replay, dismiss] = [useApi(), useReplay(delivery), useDismiss(delivery)];
  const [canReplay, canResume] = [useCan("replay"), useCan("manage_endpoints")];
  const endpoints = useEndpoints();
  const endpoint = endpoints?.find(({ id }) => id === endpoint_id);
  const [dialog, setDialog] = useState<"cancel" | "send now" | "resume">();
  const close = () => setDialog(undefined);
  if (!canReplay) return <Note>Viewers cannot replay or cancel deliveries.</Note>;

  function mainAction() {
    if (status === "pending" && attempt_count === 0 && deliver_at && Date.parse(deliver_at) > Date.now()) {
      return (
        <Button icon={Send} variant="primary" onClick={() => setDialog("send now")}>
          Send now
        </Button>
      );
    }
    if (endpoints && !endpoint && status !== "pending") return <Note>The endpoint was deleted.</Note>;
    if (endpoint?.status !== "disabled") {
      return (
        <Button icon={RotateCw} variant="primary" pending={replay.isPending} onClick={() => replay.mutate()}>
          Replay
        </Button>
      );
    }
    if (!canResume || !isDismissable(delivery))
      return <Note>Resume the endpoint to replay this delivery.</Note>;
    return (
      <Button icon={RotateCw} variant="primary" onClick={() => setDialog("resume")}>
        Resume and replay…
      </Button>
    );
  }

  return (
    <>
      {status === "pending" && (
        <Button onClick={() => setDialog("cancel")}>
          <Ban className="max-sm:hidden" />
          <span>
            Cancel<span className="max-sm:sr-only"> delivery</span>
          </span>
        </Button>
      )}
      {isDismissable(delivery) && (
        <Button icon={Archive} pending={dismiss.isPending} onClick={() => dismiss.mutate()}>
          <span>
            Dismiss<span className="sr-only"> dead letter</span>
          </span>
        </Button>
      )}
      {mainAction()}
      {dialog === "cancel" && (
        <FormDialog
          title="Cancel this delivery?"
          description="No further attempts will be made, but a request in progress may still arrive. You can replay the delivery later."
          action="Stop delivery"
          danger
          onSubmit={() => api.deliveries.cancel({ id })}
          onClose={close}
        />
      )}
      {dialog === "send now" && status === "pending" && (
        <FormDialog
          title="Send this delivery now?"
          description={`The event is scheduled for ${formatTime(deliver_at!)}. This endpoint will get it now, and not again at that time.`}
          action="Send now"
          onSubmit={() => api.deliveries.replay({ id })}
          onClose={close}
        />
      )}
      {dialog === "resume" && <BulkReplayDialog endpointId={endpoint_id} onClose={close} />}
    </>
  );
}
