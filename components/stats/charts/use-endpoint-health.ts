import { useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/auth/session";
import type { EndpointHealth } from "@/lib/contract/schemas/stats";
import type { Client } from "@/sdk";
import { STATS_REFRESH_MS } from "./use-stats";

type Period = "hour" | "day";

const BATCH = { size: 100, gatherMs: 20 };

const gathering = new Map<Period, { ids: string[]; rows: Promise<EndpointHealth[]> }>();

/** Those who ask at the same moment, as a table's rows do, share one request. */
async function loadHealth(api: Client, id: string, period: Period): Promise<EndpointHealth | null> {
  let batch = gathering.get(period);
  if (!batch || batch.ids.length === BATCH.size) {
    const ids: string[] = [];
    const rows = new Promise((resolve) => setTimeout(resolve, BATCH.gatherMs)).then(async () => {
      if (gathering.get(period)?.ids === ids) gathering.delete(period);
      return (await api.stats.endpoints({ period, endpoint_ids: ids.join(), limit: BATCH.size })).data;
    });
    batch = { ids, rows };
    gathering.set(period, batch);
  }
  batch.ids.push(id);
  return (await batch.rows).find(({ endpoint_id }) => endpoint_id === id) ?? null;
}

export function useEndpointHealth(id: string, period: Period) {
  const api = useApi();
  return useQuery({
    queryKey: ["stats", "endpoint health", id, period],
    queryFn: () => loadHealth(api, id, period),
    refetchInterval: STATS_REFRESH_MS,
  });
}
