"use client";

import { Archive, CircleCheck, RotateCw } from "lucide-react";
import { useState } from "react";
import { useDeliveryColumns } from "@/components/deliveries/columns";
import { DeliverySheet } from "@/components/deliveries/delivery-sheet";
import { EndpointFilter } from "@/components/endpoints/endpoint-names";
import { causeLabel } from "@/components/deliveries/labels";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { ChoiceFilter, FilterBar } from "@/components/patterns/filter-bar";
import { formatCount } from "@/components/patterns/format";
import { useLiveList } from "@/components/patterns/live-list";
import { Page } from "@/components/patterns/page";
import { PeriodFilter } from "@/components/patterns/period-filter";
import { useOpenRow, useUrlState } from "@/components/patterns/use-url-state";
import { useApi, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import type { DeliveryResponse } from "@/lib/contract/schemas/delivery";
import { BulkReplayDialog } from "@/components/replays/bulk-replay-dialog";
import type { ReplayScope } from "@/components/replays/bulk-replay-form";
import { Causes } from "./causes";
import { DismissDialog, type DismissScope } from "./dismiss-dialog";
import { ExportMenu } from "./export-menu";
import { RunningReplays } from "@/components/replays/replay-progress";
import { useSelection } from "./use-selection";

const CAUSE: Column<DeliveryResponse> = {
  title: "Cause",
  className: "w-32 whitespace-normal md:w-52",
  cell: ({ cause }) => cause && causeLabel(cause),
};

export function DeadLettersPage() {
  const api = useApi();
  const canReplay = useCan("replay");
  const [filters, setFilters, clear] = useUrlState(["endpoint_id", "cause", "since", "until"]);
  const [open, show] = useOpenRow();
  const selection = useSelection(filters);
  const [replaying, setReplaying] = useState<ReplayScope>();
  const [dismissing, setDismissing] = useState<DismissScope>();
  const { list, controls, hoverProps } = useLiveList(
    ["dead-letters", filters],
    (cursor, signal) =>
      api.deliveries.list({ ...filters, status: "dead_lettered", replayed: false, cursor }, { signal }),
    Boolean(open) || selection.ids.length > 0,
  );
  const { type, endpoint, attempts, time, replay } = useDeliveryColumns();
  const { cause, ...scope } = filters;
  const onClear = Object.keys(filters).length > 0 && clear;

  const actions = (
    <>
      <ExportMenu filters={filters} />
      {canReplay && cause && (
        <Button icon={Archive} onClick={() => setDismissing({ selection: filters })}>
          Dismiss matching…
        </Button>
      )}
      {canReplay && (
        <Button
          icon={RotateCw}
          variant="primary"
          onClick={() => setReplaying({ ...filters, endpointId: filters.endpoint_id })}
        >
          {onClear ? "Replay matching…" : "Replay all…"}
        </Button>
      )}
    </>
  );
  return (
    <Page
      title="Dead letters"
      description="Failed deliveries that are no longer retried. Fix the error, then replay them. To dismiss them, select rows or a cause."
      actions={actions}
    >
      {!replaying && <RunningReplays />}
      <FilterBar onClear={onClear} actions={controls}>
        <EndpointFilter value={filters.endpoint_id} onChange={(endpoint_id) => setFilters({ endpoint_id })} />
        <PeriodFilter value={filters} onChange={setFilters} />
        {cause && (
          <ChoiceFilter
            label="Cause"
            options={[{ value: cause, label: causeLabel(cause) }]}
            value={cause}
            onChange={(cause) => setFilters({ cause })}
          />
        )}
      </FilterBar>
      {(list.rows || !list.error) && (
        <Causes scope={scope} selected={cause} onSelect={(cause) => setFilters({ cause })} />
      )}
      <div {...hoverProps}>
        <DataTable
          label="Dead letters"
          list={list}
          columns={[
            ...(canReplay ? [selection.column(list.rows)] : []),
            type,
            endpoint,
            CAUSE,
            attempts,
            time,
            replay,
          ]}
          onOpen={({ id }) => show(id)}
          openId={open}
          onClearFilters={onClear}
          empty={{
            icon: CircleCheck,
            title: "No dead letters",
            detail: "Deliveries that exhaust their retries appear here, so that you can replay them.",
          }}
        />
      </div>
      {selection.ids.length > 0 && (
        <div className="sticky bottom-5 mx-auto flex w-fit flex-wrap items-center justify-center gap-2 rounded-xl border bg-raised p-2 pl-4 text-compact shadow-lg motion-safe:animate-rise">
          <p className="font-medium tabular-nums">{formatCount(selection.ids.length)} selected</p>
          <Button variant="ghost" onClick={selection.clear}>
            Clear
          </Button>
          <Button onClick={() => setDismissing({ delivery_ids: selection.ids })}>
            <span>
              Dismiss<span className="max-sm:sr-only"> selected</span>
            </span>
          </Button>
          <Button
            variant="primary"
            onClick={() => setReplaying({ deliveryIds: selection.ids, endpointId: filters.endpoint_id })}
          >
            Replay selected
          </Button>
        </div>
      )}
      {replaying && (
        <BulkReplayDialog
          {...replaying}
          onClose={(started) => {
            if (started) selection.clear();
            setReplaying(undefined);
          }}
        />
      )}
      {dismissing && (
        <DismissDialog
          scope={dismissing}
          onDismissed={selection.clear}
          onClose={() => setDismissing(undefined)}
        />
      )}
      {open && <DeliverySheet id={open} list={list} show={show} />}
    </Page>
  );
}
