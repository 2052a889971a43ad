import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { useAction } from "@/components/patterns/use-action";
import { useApi, useApiQuery } from "@/components/auth/session";
import type { AttemptResponse, DeliveryResponse } from "@/lib/contract/schemas/delivery";

const PENDING_REFRESH_MS = 1000;

export function useDelivery(id: string) {
  return useApiQuery(["deliveries", id], (api) => api.deliveries.get({ id }), {
    refetchInterval: ({ state: { data } }) =>
      data ? (data.status === "pending" ? PENDING_REFRESH_MS : LIVE_REFRESH_MS) : false,
  });
}

/** The body that `attempt` sent or, without an attempt, the body that would be sent now. */
export function useRequestBody(id: string, attempt: AttemptResponse | undefined, enabled = true) {
  const attempt_number = attempt?.attempt_number;
  return useApiQuery(
    ["deliveries", id, "body", attempt_number],
    async (api) => (await api.deliveries.body({ id, attempt_number })).text,
    { enabled },
  );
}

export function useReplay({ id }: DeliveryResponse) {
  const api = useApi();
  return useAction(
    () => api.deliveries.replay({ id }),
    (replay) => {
      if (replay.waiting_for === "hold") return "The delivery will be sent when its hold is released.";
      if (replay.waiting_for === "paused") return "The delivery will be sent when the endpoint is active.";
      if (replay.waiting_for === "ordering") return "The delivery will be sent after earlier deliveries.";
      if (replay.waiting_for === "schedule") return "The delivery will be sent at its scheduled time.";
      return replay.id === id ? "Retrying the delivery now." : "Replay queued.";
    },
  );
}

export function useDismiss({ id }: DeliveryResponse) {
  const api = useApi();
  return useAction(
    () => api.deliveries.dismiss({ id }),
    "Dismissed. You can still replay it from Deliveries.",
  );
}

export const isDismissable = ({ status, replayed_by, dismissed_at }: DeliveryResponse): boolean =>
  status === "dead_lettered" && !replayed_by && !dismissed_at;
