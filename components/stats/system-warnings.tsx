import { useQuery } from "@tanstack/react-query";
import { STATS_REFRESH_MS } from "./charts/use-stats";
import { pluralize, formatDuration } from "@/components/patterns/format";
import { useApi } from "@/components/auth/session";
import { Alert } from "@/components/ui/alert";
import type { SystemHealth } from "@/lib/contract/schemas/system";
import { UnservedPools, useUnservedPools } from "@/components/pools/unserved-pools";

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
  const isStranded = useUnservedPools().length > 0;
  if (!system) return null;
  const isStopped = !system.workers.some(({ status }) => status === "working");
  const isBehind = !isStopped && lagMsOf(system) > BEHIND_MS;
  return (
    <>
      {isStopped && (
        <Alert tone="danger" title="No worker is running">
          Events are accepted and stored, but nothing is sent. Start a worker.
        </Alert>
      )}
      {!isStopped && <UnservedPools />}
      {isBehind && (
        <Alert tone="warning" title="Sending is behind">
          The oldest of {pluralize(system.due, "due delivery", "due deliveries")} has waited{" "}
          {formatDuration(lagMsOf(system))}. If the backlog is one endpoint's, raise its concurrency.
          Otherwise add a worker.
        </Alert>
      )}
      {!system.redis_reachable && (
        <Alert tone="warning" title="Redis is unreachable">
          Nothing is lost. Deliveries leave up to a second later until it is back.
        </Alert>
      )}
      {reassure && !isStopped && !isBehind && !isStranded && system.redis_reachable && (
        <Alert tone="success" title="Workers are keeping up" />
      )}
    </>
  );
}
