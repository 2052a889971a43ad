import { keepPreviousData } from "@tanstack/react-query";
import { useApiQuery } from "@/components/auth/session";
import { outageOf } from "@/lib/contract/health";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { EndpointHealth } from "@/lib/contract/schemas/stats";
import type { Client } from "@/sdk";
import { STATS_REFRESH_MS, useStatsQuery } from "./use-stats";

const BATCH = { size: 100, waitMs: 20 };

let nextBatch: { ids: string[]; rows: Promise<EndpointHealth[]> } | undefined;

/** Concurrent calls, such as those of a table's rows, share one request. */
async function loadHealth(api: Client, id: string): Promise<EndpointHealth | null> {
  if (!nextBatch || nextBatch.ids.length === BATCH.size) {
    const ids: string[] = [];
    const rows = new Promise((resolve) => setTimeout(resolve, BATCH.waitMs)).then(async () => {
      if (nextBatch?.ids === ids) nextBatch = undefined;
      return (await api.stats.endpoints({ endpoint_ids: ids.join(), limit: BATCH.size })).data;
    });
    nextBatch = { ids, rows };
  }
  nextBatch.ids.push(id);
  return (await nextBatch.rows).find(({ endpoint_id }) => endpoint_id === id) ?? null;
}

export const useEndpointActivity = (id: string) =>
  useStatsQuery(["endpoint activity", id], (api) => loadHealth(api, id));

/** Loads again as soon as the endpoint shows a change, so that the two agree on a page. */
export function useEndpointHealth(endpoint: EndpointResponse): EndpointHealth | null | undefined {
  const { id, status, failing_since } = endpoint;
  return useApiQuery(
    ["stats", "endpoint health", id, status, failing_since, outageOf(endpoint)],
    (api) => loadHealth(api, id),
    { refetchInterval: STATS_REFRESH_MS, placeholderData: keepPreviousData },
  ).data;
}
