import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { useAction } from "@/components/patterns/use-action";
import { useApi, useApiQuery, useCan } from "@/components/auth/session";
import type { AttemptResponse, DeliveryResponse } from "@/lib/contract/schemas/delivery";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";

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

export function useReplay(delivery: DeliveryResponse, endpoint: EndpointResponse | undefined) {
  const api = useApi();
  const resumes = useCan("manage_endpoints") && endpoint?.status === "disabled";
  const { mutate, isPending } = useAction(
    async () => {
      if (resumes) await api.endpoints.resume({ id: delivery.endpoint_id });
      return api.deliveries.replay({ id: delivery.id });
    },
    ({ id, waiting_for }) => {
      if (waiting_for === "paused") return "The delivery will be sent when the endpoint is active.";
      if (waiting_for === "ordering") return "The delivery will be sent after earlier deliveries.";
      return id === delivery.id ? "Retrying the delivery now." : "Replay queued.";
    },
  );
  return { label: resumes ? "Resume and replay" : "Replay", replay: () => mutate(), isPending };
}
