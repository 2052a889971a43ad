import { useQuery } from "@tanstack/react-query";
import { STATS_REFRESH_MS } from "@/components/charts/use-stats";
import { counted, formatDuration } from "@/components/patterns/format";
import { useApi } from "@/components/session";
import { Notice } from "@/components/ui/notice";
import type { SystemHealth } from "@/lib/contract/schemas/system";
import { StrandedPools, useStrandedPools } from "./stranded-pools";

const BEHIND_MS = 30_000;

export function useSystemHealth() {
  const api = useApi();
  return useQuery({
    queryKey: ["stats", "system"],
    queryFn: ({ signal }) => api.stats.system({}, { signal }),
    refetchInterval: STATS_REFRESH_MS,
  });
}

export const lagMsOf = ({ oldest_due_at }: SystemHealth) =>
  oldest_due_at ? Math.max(Date.now() - Date.parse(oldest_due_at), 0) : 0;

/** What is wrong with Hookhaul itself, and so with every tenant. With `reassure`, it also says when nothing is. */
export function SystemWarnings({ reassure }: { reassure?: boolean }) {
  const { data: system } = useSystemHealth();
  const isStranded = useStrandedPools().length > 0;
  if (!system) return null;
  const isStopped = !system.workers.some(({ status }) => status === "working");
  const isBehind = !isStopped && lagMsOf(system) > BEHIND_MS;
  return (
    <>
      {isStopped && (
        <Notice tone="danger" title="No worker is running">
          Events are accepted and stored, but nothing is sent. Start a worker.
        </Notice>
      )}
      {!isStopped && <StrandedPools />}
      {isBehind && (
        <Notice tone="warning" title="Sending is behind">
          The oldest of {counted(system.due, "due delivery", "due deliveries")} has waited{" "}
          {formatDuration(lagMsOf(system))}. If the backlog is one endpoint's, raise its concurrency.
          Otherwise add a worker.
        </Notice>
      )}
      {!system.redis_reachable && (
        <Notice tone="warning" title="Redis is unreachable">
          Nothing is lost. Deliveries leave up to a second later until it is back.
        </Notice>
      )}
      {reassure && !isStopped && !isBehind && !isStranded && system.redis_reachable && (
        <Notice tone="success" title="Workers are keeping up" />
      )}
    </>
  );
}
