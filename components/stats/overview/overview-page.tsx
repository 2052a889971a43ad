"use client";

import { useRouter } from "next/navigation";
import { Activity, deliveriesPath } from "@/components/stats/charts/activity";
import { deliveryCount } from "@/components/stats/charts/series";
import { STATS_REFRESH_MS, useRange, useStats } from "@/components/stats/charts/use-stats";
import { EndpointFilter } from "@/components/endpoints/endpoint-names";
import { TypeFilter } from "@/components/events/type-filter";
import { FilterBar } from "@/components/patterns/filter-bar";
import { Loaded } from "@/components/patterns/loaded";
import { Page } from "@/components/patterns/page";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApiQuery } from "@/components/auth/session";
import { Segmented } from "@/components/ui/segmented";
import { NeedsAttention } from "./needs-attention";
import { GettingStarted } from "./getting-started";

export function OverviewPage() {
  const [router, range] = [useRouter(), useRange()];
  const [scope, setScope, clear] = useUrlState(["endpoint_id", "event_type"]);
  const stats = useStats(scope, range.value);
  const hasDeliveries = useApiQuery(
    ["deliveries", "any"],
    async (api) => (await api.deliveries.list({ limit: 1 })).data.length > 0,
    {
      refetchInterval: ({ state }) => !state.data && STATS_REFRESH_MS / 2,
    },
  );
  const hasActivity = stats.data && deliveryCount(stats.data.totals) > 0;

  return (
    <Page title="Overview" description="Webhook delivery health and activity.">
      <Loaded query={hasDeliveries} skeleton="h-160">
        {(any) =>
          any || hasActivity ? (
            <>
              <NeedsAttention />
              <FilterBar onClear={Object.keys(scope).length > 0 && clear} actions={<Segmented {...range} />}>
                <EndpointFilter
                  value={scope.endpoint_id}
                  onChange={(endpoint_id) => setScope({ endpoint_id })}
                />
                <TypeFilter
                  seen={[]}
                  value={scope.event_type}
                  onChange={(event_type) => setScope({ event_type })}
                />
              </FilterBar>
              <Activity
                query={stats}
                onOpen={(filters) => router.push(deliveriesPath({ ...scope, ...filters }))}
              />
            </>
          ) : (
            <GettingStarted />
          )
        }
      </Loaded>
    </Page>
  );
}
