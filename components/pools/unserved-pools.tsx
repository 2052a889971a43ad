import { useStatsQuery } from "@/components/stats/charts/use-stats";
import { pluralize } from "@/components/patterns/format";
import { Alert } from "@/components/ui/alert";

export function usePools() {
  return useStatsQuery(["pools"], (api, { signal }) => api.pools.list({}, { signal }));
}

/** Pools that have tenants, but no worker of their own or in a fallback pool. */
export const useUnservedPools = () =>
  usePools().data?.data.filter(({ served_by, tenants }) => !served_by && tenants > 0) ?? [];

export function UnservedPools() {
  return useUnservedPools().map(({ name, tenants }) => (
    <Alert key={name} tone="danger" title={`The pool ${name} has no workers`}>
      Deliveries are not being sent for {pluralize(tenants, "tenant")}. Start a worker with HOOKHAUL_POOL=
      {name}, or set a fallback pool that has workers.
    </Alert>
  ));
}
