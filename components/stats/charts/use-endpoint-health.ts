import type { EndpointHealth } from "@/lib/contract/schemas/stats";
import type { Client } from "@/sdk";
import { useStatsQuery } from "./use-stats";

type Period = "hour" | "day";

const BATCH = { size: 100, waitMs: 20 };

const pendingBatches = new Map<Period, { ids: string[]; rows: Promise<EndpointHealth[]> }>();

/** Concurrent calls, such as those of a table's rows, share one request. */
async function loadHealth(api: Client, id: string, period: Period): Promise<EndpointHealth | null> {
  let batch = pendingBatches.get(period);
  if (!batch || batch.ids.length === BATCH.size) {
    const ids: string[] = [];
    const rows = new Promise((resolve) => setTimeout(resolve, BATCH.waitMs)).then(async () => {
      if (pendingBatches.get(period)?.ids === ids) pendingBatches.delete(period);
      return (await api.stats.endpoints({ period, endpoint_ids: ids.join(), limit: BATCH.size })).data;
    });
    batch = { ids, rows };
    pendingBatches.set(period, batch);
  }
  batch.ids.push(id);
  return (await batch.rows).find(({ endpoint_id }) => endpoint_id === id) ?? null;
}

export function useEndpointHealth(id: string, period: Period) {
  return useStatsQuery(["endpoint health", id, period], (api) => loadHealth(api, id, period));
}
