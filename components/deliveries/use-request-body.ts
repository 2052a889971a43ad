import { useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/auth/session";
import type { AttemptResponse } from "@/lib/contract/schemas/delivery";

/** The body that `attempt` sent or, without an attempt, the body that would be sent now. */
export function useRequestBody(id: string, attempt: AttemptResponse | undefined, enabled = true) {
  const api = useApi();
  const attempt_number = attempt?.attempt_number;
  return useQuery({
    queryKey: ["deliveries", id, "body", attempt_number],
    queryFn: async () => (await api.deliveries.body({ id, attempt_number })).text,
    enabled,
  });
}
