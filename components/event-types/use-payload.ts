import { skipToken, useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/session";

export function usePayload(id: string | undefined) {
  const api = useApi();
  return useQuery({
    queryKey: ["sample-payload", id],
    queryFn: id ? () => api.events.payload({ id }) : skipToken,
  });
}
