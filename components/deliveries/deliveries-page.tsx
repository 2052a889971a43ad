"use client";

import { Send } from "lucide-react";
import Link from "next/link";
import { ActivityHistogram } from "@/components/stats/charts/activity-histogram";
import { DataTable } from "@/components/patterns/data-table";
import { ChoiceFilter, FilterBar } from "@/components/patterns/filter-bar";
import { useLiveList } from "@/components/patterns/live-list";
import { Page } from "@/components/patterns/page";
import { PeriodFilter } from "@/components/patterns/period-filter";
import { statusName } from "@/components/patterns/status-badge";
import { useOpenRow, useUrlState } from "@/components/patterns/use-url-state";
import { TypeFilter } from "@/components/events/type-filter";
import { useApi } from "@/components/auth/session";
import { buttonClass } from "@/components/ui/button";
import { deliveryStatus, type DeliveryResponse } from "@/lib/contract/schemas/delivery";
import { ATTEMPT_FILTERS, AttemptFilters } from "./attempt-filters";
import { useDeliveryColumns } from "./columns";
import { DeliverySheet } from "./delivery-sheet";
import { EndpointFilter } from "@/components/endpoints/endpoint-names";

const STATUSES = deliveryStatus.options.map((value) => ({ value, label: statusName(value) }));

export function DeliveriesPage() {
  const api = useApi();
  const [filters, setFilters, clear] = useUrlState([
    "status",
    "endpoint_id",
    "event_type",
    "event_id",
    "since",
    "until",
    ...ATTEMPT_FILTERS,
  ]);
  const [open, show] = useOpenRow();
  // The cast is safe because the API validates the value from the URL.
  const status = filters.status as DeliveryResponse["status"] | undefined;
  const { list, controls, hoverProps } = useLiveList(
    ["deliveries", filters],
    (cursor, signal) => api.deliveries.list({ ...filters, status, cursor }, { signal }),
    Boolean(open),
  );
  const columns = useDeliveryColumns();
  const onClear = Object.keys(filters).length > 0 && clear;

  return (
    <Page title="Deliveries" description="Events sent to your endpoints, with every delivery attempt.">
      <FilterBar onClear={onClear} actions={controls}>
        <ChoiceFilter
          label="Status"
          options={STATUSES}
          value={status}
          onChange={(status) => setFilters({ status })}
        />
        <EndpointFilter value={filters.endpoint_id} onChange={(endpoint_id) => setFilters({ endpoint_id })} />
        <TypeFilter
          seen={list.rows?.map((row) => row.event_type)}
          value={filters.event_type}
          onChange={(event_type) => setFilters({ event_type })}
        />
        <ChoiceFilter
          label="Event ID"
          freeText
          options={[]}
          value={filters.event_id}
          onChange={(event_id) => setFilters({ event_id })}
        />
        <PeriodFilter value={filters} onChange={setFilters} />
        <AttemptFilters value={filters} onChange={setFilters} />
      </FilterBar>
      <ActivityHistogram filters={filters} onZoom={setFilters} />
      <div {...hoverProps}>
        <DataTable
          label="Deliveries"
          list={list}
          columns={[
            columns.type,
            columns.endpoint,
            columns.status,
            columns.attempts,
            columns.time,
            columns.replay,
          ]}
          onOpen={({ id }) => show(id)}
          openId={open}
          onClearFilters={onClear}
          empty={{
            icon: Send,
            title: "No deliveries yet",
            detail: "Deliveries appear here when an event matches one of your endpoints.",
            children: (
              <Link href="/portal/endpoints" className={buttonClass("primary")}>
                Set up an endpoint
              </Link>
            ),
          }}
        />
      </div>
      {open && <DeliverySheet id={open} list={list} show={show} />}
    </Page>
  );
}
