import { skipToken, useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/auth/session";

export type EventPart = "payload" | "metadata";

/** Fetched separately, because the parsed event has lost the last digits of long numbers. */
export function usePayload(id: string | undefined, part: EventPart = "payload") {
  const api = useApi();
  return useQuery({
    queryKey: ["events", id, part],
    queryFn: id ? () => api.events[part]({ id }) : skipToken,
  });
}
