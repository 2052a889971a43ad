"use client";

import { clsx } from "clsx";
import { Building2, Plus } from "lucide-react";
import { useState } from "react";
import { HEALTH_COLUMNS } from "@/components/stats/charts/health-columns";
import { STATS_REFRESH_MS } from "@/components/stats/charts/use-stats";
import { DataTable, TitleCell, type Column } from "@/components/patterns/data-table";
import { ChoiceFilter, FilterBar } from "@/components/patterns/filter-bar";
import { formatCount } from "@/components/patterns/format";
import { Page } from "@/components/patterns/page";
import { useDebounced } from "@/components/patterns/use-debounced";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { CARD } from "@/components/ui/card";
import { SearchInput } from "@/components/ui/search-input";
import { Segmented } from "@/components/ui/segmented";
import { HEALTH_STATES, type HealthState } from "@/lib/contract/health";
import type { TenantHealth } from "@/lib/contract/schemas/stats";
import { NewTenantDialog } from "./new-tenant-dialog";
import { SystemWarnings } from "@/components/stats/system-warnings";
import { tenantPath } from "./use-open-portal";
import { StatusBadge } from "@/components/patterns/status-badge";

const SORTS = [
  { value: "traffic", label: "Most traffic" },
  { value: "backlog", label: "Largest backlog" },
  { value: "dead_letters", label: "Most dead letters" },
] as const;

const COLUMNS: Column<TenantHealth & { id: string }>[] = [
  {
    title: "Tenant",
    cell: ({ tenant, name, status }) => (
      <TitleCell title={name}>
        {status === "suspended" && <span className="font-medium text-danger">Suspended · </span>}
        {tenant}
      </TitleCell>
    ),
  },
  ...HEALTH_COLUMNS,
];

export function TenantsPage() {
  const api = useApi();
  const [adding, setAdding] = useState(false);
  const [params, change] = useUrlState(["q", "state", "sort", "range"]);
  const range = params.range === "1h" ? "1h" : "24h";
  const query = {
    search: useDebounced(params.q),
    state: HEALTH_STATES.find((state) => state === params.state),
    sort: SORTS.find(({ value }) => value === params.sort)?.value,
    period: range === "1h" ? ("hour" as const) : ("day" as const),
  };
  const [states, setStates] = useState<Record<HealthState, number>>();
  const list = usePagedList(
    ["stats", "tenants", query],
    async (cursor, signal) => {
      const page = await api.stats.tenants({ ...query, cursor }, { signal });
      setStates(page.states);
      return { ...page, data: page.data.map((row) => ({ ...row, id: row.tenant })) };
    },
    { refreshMs: STATS_REFRESH_MS },
  );
  const clear = Boolean(params.q ?? query.state) && (() => change({ q: undefined, state: undefined }));
  const addButton = useCan("administer") && (
    <Button icon={Plus} variant="primary" onClick={() => setAdding(true)}>
      New tenant
    </Button>
  );

  return (
    <Page
      title="Tenants"
      description={query.sort ? "Delivery health for each tenant." : "Sorted by health, worst first."}
      actions={addButton}
    >
      <SystemWarnings />
      <StateCounts counts={states} selected={query.state} onSelect={(state) => change({ state })} />
      <FilterBar
        actions={
          <Segmented
            label="Time range"
            options={["1h", "24h"]}
            value={range}
            onChange={(range) => change({ range })}
          />
        }
      >
        <div className="w-full sm:w-72">
          <SearchInput label="Search by name or ID" value={params.q ?? ""} onChange={(q) => change({ q })} />
        </div>
        <ChoiceFilter
          label="Sort by"
          options={[...SORTS]}
          value={query.sort}
          onChange={(sort) => change({ sort })}
        />
      </FilterBar>
      <DataTable
        label="Tenant health"
        columns={COLUMNS}
        list={list}
        href={({ id }) => tenantPath(id)}
        onClearFilters={clear}
        empty={{
          icon: Building2,
          title: "No tenants yet",
          detail:
            "A tenant is one of your customers, with its own endpoints and portal. Create a tenant here or with PUT /v1/tenants/{id}.",
          children: addButton,
        }}
      />
      {adding && <NewTenantDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

interface StateCountsProps {
  counts: Record<HealthState, number> | undefined;
  selected: HealthState | undefined;
  onSelect(state: HealthState | undefined): void;
}

function StateCounts({ counts, selected, onSelect }: StateCountsProps) {
  return (
    <div role="group" aria-label="Tenants by health" className="grid grid-cols-2 gap-3 md:grid-cols-4">
      {HEALTH_STATES.map((state) => (
        <button
          key={state}
          type="button"
          aria-pressed={state === selected}
          onClick={() => onSelect(state === selected ? undefined : state)}
          className={clsx(
            CARD,
            "flex h-14 items-center justify-between gap-2 px-4 transition-colors hover:border-line-strong aria-pressed:border-accent aria-pressed:ring aria-pressed:ring-accent",
          )}
        >
          <StatusBadge status={state} />{" "}
          <span className="text-xl font-semibold tracking-tight tabular-nums">
            {counts && formatCount(counts[state])}
          </span>
        </button>
      ))}
    </div>
  );
}
