import { useQuery } from "@tanstack/react-query";
import { STATS_REFRESH_MS } from "@/components/charts/use-stats";
import { counted } from "@/components/patterns/format";
import { useApi } from "@/components/session";
import { Notice } from "@/components/ui/notice";

export function usePools() {
  const api = useApi();
  return useQuery({
    queryKey: ["stats", "pools"],
    queryFn: ({ signal }) => api.pools.list({}, { signal }),
    refetchInterval: STATS_REFRESH_MS,
  });
}

/** Those whose tenants nobody sends for. */
export const useStrandedPools = () =>
  usePools().data?.data.filter(({ served_by, tenants }) => !served_by && tenants > 0) ?? [];

export function StrandedPools() {
  return useStrandedPools().map(({ name, tenants }) => (
    <Notice key={name} tone="danger" title={`The pool ${name} has no worker`}>
      Nothing is sent to {counted(tenants, "tenant")}. Start a worker with HOOKHAUL_POOL={name}, or give the
      pool a fallback that has one.
    </Notice>
  ));
}
