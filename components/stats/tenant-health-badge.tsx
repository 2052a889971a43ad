import { useStatsQuery } from "./charts/use-stats";
import { CurrentStatus } from "./current-status";

/** The list is sorted worst first, and a tenant has the health of its worst endpoint. */
export function TenantHealthBadge({ tenant }: { tenant: string }) {
  const { data: worst } = useStatsQuery(["worst endpoint", tenant], (api, { signal }) =>
    api.stats.endpoints({ tenant, limit: 1 }, { signal }),
  );
  return worst && <CurrentStatus status={worst.data[0]?.state ?? "idle"} />;
}
