"use client";

import { Zap } from "lucide-react";
import { createdAtColumn, DataTable, type Column } from "@/components/patterns/data-table";
import { FilterBar } from "@/components/patterns/filter-bar";
import { formatBytes } from "@/components/patterns/format";
import { rowNavigation, useLiveList } from "@/components/patterns/live-list";
import { Page } from "@/components/patterns/page";
import { PeriodFilter } from "@/components/patterns/period-filter";
import { useDebounced } from "@/components/patterns/use-debounced";
import { useOpenRow, useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { SearchInput } from "@/components/ui/search-input";
import type { EventSummary } from "@/lib/contract/schemas/event";
import { EventSheet, Tags } from "./event-sheet";
import { PayloadFilter, SearchProgress } from "./payload-search";
import { TypeFilter } from "./type-filter";
import { usePayloadSearch } from "./use-payload-search";

const COLUMNS: Column<EventSummary>[] = [
  { title: "Event type", cell: ({ type }) => <span className="font-medium">{type}</span> },
  {
    title: "ID",
    className: "w-72 text-muted max-2xl:hidden",
    cell: ({ id }) => <code className="text-xs">{id}</code>,
  },
  {
    title: "Key and tags",
    className: "w-2/5 space-x-1.5 max-md:hidden 2xl:w-auto",
    cell: ({ idempotency_key, ordering_key, tags }) => (
      <>
        {(idempotency_key ?? ordering_key) && (
          <code className="align-middle text-xs text-muted">{idempotency_key ?? ordering_key}</code>
        )}
        <Tags tags={tags} />
      </>
    ),
  },
  {
    title: "Size",
    className: "w-24 text-right text-muted tabular-nums max-md:hidden",
    cell: (event) => (event.payload_erased ? "Erased" : formatBytes(event.size_bytes)),
  },
  createdAtColumn("Time", "w-36 text-right text-muted md:w-44"),
];

export function EventsPage() {
  const api = useApi();
  const [filters, setFilters, clear] = useUrlState(["q", "contains", "type", "since", "until"]);
  const [open, show] = useOpenRow();
  const { q = "", ...otherFilters } = filters;
  const query = { ...otherFilters, search: useDebounced(q).trim() || undefined };
  const searching = Boolean(filters.contains);
  const search = usePayloadSearch(query);
  const live = useLiveList(
    ["events", query],
    async (cursor, signal) => (searching ? { data: [] } : api.events.list({ ...query, cursor }, { signal })),
    Boolean(open),
  );
  const list = searching ? { rows: search.rows } : live.list;
  const onClear = Object.keys(filters).length > 0 && clear;

  return (
    <Page
      title="Events"
      description="All events published to your account, and the endpoints that received them."
    >
      <FilterBar onClear={onClear} actions={!searching && live.controls}>
        <div className="w-full sm:w-80 [&_input]:h-8">
          <SearchInput label="Search by exact ID, key or tag" value={q} onChange={(q) => setFilters({ q })} />
        </div>
        <PayloadFilter value={filters.contains} onChange={(contains) => setFilters({ contains })} />
        <TypeFilter
          seen={list.rows?.map(({ type }) => type)}
          value={filters.type}
          onChange={(type) => setFilters({ type })}
        />
        <PeriodFilter value={filters} onChange={setFilters} />
      </FilterBar>
      {searching && <SearchProgress search={search} />}
      <div {...live.hoverProps} hidden={searching && !search.finished && search.rows.length === 0}>
        <DataTable
          label="Events"
          list={list}
          columns={COLUMNS}
          onOpen={({ id }) => show(id)}
          openId={open}
          onClearFilters={onClear}
          empty={{
            icon: Zap,
            title: "No events yet",
            detail: "Events appear here when they are published, even if no endpoint subscribes to them.",
          }}
        />
      </div>
      {open && <EventSheet id={open} navigation={rowNavigation(list, open, show)} onClose={() => show()} />}
    </Page>
  );
}
