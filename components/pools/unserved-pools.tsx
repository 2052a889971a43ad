import { useQuery } from "@tanstack/react-query";
import { STATS_REFRESH_MS } from "@/components/stats/charts/use-stats";
import { pluralize } from "@/components/patterns/format";
import { useApi } from "@/components/auth/session";
import { Alert } from "@/components/ui/alert";

export function usePools() {
  const api = useApi();
  return useQuery({
    queryKey: ["stats", "pools"],
    queryFn: ({ signal }) => api.pools.list({}, { signal }),
    refetchInterval: STATS_REFRESH_MS,
  });
}

/** Those whose tenants nobody sends for. */
export const useUnservedPools = () =>
  usePools().data?.data.filter(({ served_by, tenants }) => !served_by && tenants > 0) ?? [];

export function UnservedPools() {
  return useUnservedPools().map(({ name, tenants }) => (
    <Alert key={name} tone="danger" title={`The pool ${name} has no worker`}>
      Nothing is sent to {pluralize(tenants, "tenant")}. Start a worker with HOOKHAUL_POOL={name}, or give the
      pool a fallback that has one.
    </Alert>
  ));
}
