import { useQuery } from "@tanstack/react-query";
import { useApi } from "@/components/session";
import { Skeleton } from "@/components/ui/skeleton";
import type { EndpointHealth } from "@/lib/contract/schemas/stats";
import type { Client } from "@/sdk";
import { formatShare } from "./format";
import { Sparkline } from "./sparkline";

const REFRESH_MS = 15_000;
const BATCH = { size: 100, gatherMs: 20 };

let gathering: { ids: string[]; rows: Promise<EndpointHealth[]> } | undefined;

/** Those who ask at the same moment, as a table's rows do, share one request. */
async function loadHealth(api: Client, id: string): Promise<EndpointHealth | null> {
  if (!gathering || gathering.ids.length === BATCH.size) {
    const ids: string[] = [];
    const rows = new Promise((resolve) => setTimeout(resolve, BATCH.gatherMs)).then(async () => {
      if (gathering?.ids === ids) gathering = undefined;
      return (await api.stats.endpoints({ endpoint_ids: ids.join(), limit: BATCH.size })).data;
    });
    gathering = { ids, rows };
  }
  gathering.ids.push(id);
  return (await gathering.rows).find(({ endpoint_id }) => endpoint_id === id) ?? null;
}

/** An endpoint's last day, and its success rate. It takes the width that it is given. */
export function EndpointActivity({ endpointId }: { endpointId: string }) {
  const api = useApi();
  const { data: health, isPending } = useQuery({
    queryKey: ["stats", "activity", endpointId],
    queryFn: () => loadHealth(api, endpointId),
    refetchInterval: REFRESH_MS,
  });
  if (isPending) return <Skeleton className="h-6" />;
  if (!health || health.success_rate === null) {
    return <span className="text-xs text-muted">{health ? "No attempts" : "Not available"}</span>;
  }
  return (
    <span className="flex items-center gap-2.5">
      <Sparkline {...health} />
      <span className="w-12 shrink-0 text-right text-xs text-muted tabular-nums">
        {formatShare(health.success_rate)}
        <span className="sr-only"> succeeded</span>
      </span>
    </span>
  );
}
