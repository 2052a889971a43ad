import { useStatsQuery } from "./charts/use-stats";
import { useStaleData } from "@/components/patterns/stale-data";
import { pluralize, formatDuration } from "@/components/patterns/format";
import { Alert } from "@/components/ui/alert";
import { UnservedPools, useUnservedPools } from "@/components/pools/unserved-pools";

const MAX_LAG_MS = 30_000;

export function useSystemHealth() {
  return useStatsQuery(["system"], async (api, { signal }) => {
    const system = await api.stats.system({}, { signal });
    // Measured on arrival, or the lag would grow while refreshes fail.
    const lagMs = system.oldest_due_at ? Math.max(Date.now() - Date.parse(system.oldest_due_at), 0) : 0;
    return { ...system, lagMs };
  });
}

/** Problems that affect every tenant. */
export function SystemWarnings({ showHealthy }: { showHealthy?: boolean }) {
  const { data: system } = useSystemHealth();
  const hasUnservedPools = useUnservedPools().length > 0;
  const isCurrent = !useStaleData();
  if (!system) return null;
  const isStopped = !system.workers.some(({ status }) => status === "working");
  const isBacklogged = !isStopped && system.lagMs > MAX_LAG_MS;
  const isHealthy = !isStopped && !isBacklogged && !hasUnservedPools && system.redis_reachable;
  return (
    <>
      {isStopped && (
        <Alert tone="danger" title="No workers are running">
          Events are accepted and stored, but not delivered. Start a worker.
        </Alert>
      )}
      {!isStopped && <UnservedPools />}
      {isBacklogged && (
        <Alert tone="warning" title="Deliveries are delayed">
          The oldest of {pluralize(system.due, "due delivery", "due deliveries")} has waited{" "}
          {formatDuration(system.lagMs)}. If one endpoint has the backlog, increase its concurrency. Otherwise
          add a worker.
        </Alert>
      )}
      {!system.redis_reachable && (
        <Alert tone="warning" title="Redis is unreachable">
          No events are lost. Deliveries are delayed by up to a second until Redis is available.
        </Alert>
      )}
      {showHealthy && isCurrent && isHealthy && <Alert tone="success" title="Workers are running normally" />}
    </>
  );
}
