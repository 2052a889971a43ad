"use client";

import { ListFilter, OctagonPause } from "lucide-react";
import { useState } from "react";
import { useCan } from "@/components/auth/session";
import { ActiveHolds } from "@/components/holds/active-holds";
import { PauseAllDialog } from "@/components/holds/hold-dialogs";
import { useHolds } from "@/components/holds/use-holds";
import { EmptyState } from "@/components/patterns/empty-state";
import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { Loaded } from "@/components/patterns/loaded";
import { Page } from "@/components/patterns/page";
import { Button } from "@/components/ui/button";
import { CARD, SectionHeading } from "@/components/ui/card";
import { CancellationItem, RecentTasks, ReplayItem } from "./recent-tasks";
import { selectsEverything, useUrlSelection } from "./selection";
import { SelectionActions } from "./selection-actions";
import { SelectionFilters } from "./selection-filters";
import { SelectionTables, SelectionTotal } from "./selection-summary";
import { useRecentTasks } from "./use-recent-tasks";
import { useSummary } from "./use-summary";

export function IncidentsPage() {
  const { selection, change, replace } = useUrlSelection();
  const summary = useSummary(selection);
  const holds = useHolds(LIVE_REFRESH_MS);
  const cancellations = useRecentTasks("cancellations", (api) => api.cancellations.list({ limit: 100 }));
  const replays = useRecentTasks("replays", (api) => api.replays.list({ limit: 100 }));
  const [pausing, setPausing] = useState(false);
  const isPaused = holds.data?.data.some((hold) => selectsEverything(hold.selection));
  const pauseButton = useCan("administer") && !isPaused && (
    <Button variant="danger" icon={OctagonPause} onClick={() => setPausing(true)}>
      Pause all sending
    </Button>
  );

  return (
    <Page
      title="Incidents"
      description="Stop bad events for every tenant, then cancel, release or replay them."
      actions={pauseButton}
    >
      <Loaded query={holds} skeleton="hidden">
        {({ data }) => <ActiveHolds holds={data} isCancelling={cancellations.running} onSelect={replace} />}
      </Loaded>
      <SectionHeading title="Selection" />
      <SelectionFilters summary={summary.data} />
      {selectsEverything(selection) ? (
        <div className={CARD}>
          <EmptyState
            icon={ListFilter}
            title="Select the affected deliveries"
            detail="Start with an event type, such as invoice.paid or invoice.*, and the time that the problem began. You can then hold, cancel or replay them."
          />
        </div>
      ) : (
        <>
          <SelectionActions key={JSON.stringify(selection)} selection={selection} summary={summary.data} />
          <SelectionTotal query={summary} />
        </>
      )}
      <div className="flex flex-wrap items-start gap-5 empty:hidden">
        <RecentTasks title="Recent cancellations" list={cancellations}>
          {(cancellation) => <CancellationItem cancellation={cancellation} />}
        </RecentTasks>
        <RecentTasks title="Recent replays" list={replays}>
          {(replay) => <ReplayItem replay={replay} />}
        </RecentTasks>
      </div>
      {summary.data && summary.data.total > 0 && (
        <SelectionTables summary={summary.data} onTenant={(tenant) => change({ tenant })} />
      )}
      {pausing && <PauseAllDialog onClose={() => setPausing(false)} />}
    </Page>
  );
}
