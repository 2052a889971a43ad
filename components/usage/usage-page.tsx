"use client";

import { ChartColumn, Download } from "lucide-react";
import { useState } from "react";
import { allPages } from "@/components/patterns/all-pages";
import { DataTable, numberColumn, TitleCell, type Column } from "@/components/patterns/data-table";
import { FilterBar } from "@/components/patterns/filter-bar";
import { formatBytes, formatCount } from "@/components/patterns/format";
import { Page } from "@/components/patterns/page";
import { saveFile } from "@/components/patterns/save-file";
import { useAction } from "@/components/patterns/use-action";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { TenantFilter } from "@/components/auth/managed-tenant";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/input";
import { csvHeader, csvLine } from "@/lib/contract/csv";
import { USAGE_MONTHS_KEPT, usageMonths, usageRow, type UsageRow } from "@/lib/contract/schemas/usage";

const COLUMNS: Column<UsageRow & { id: string }>[] = [
  {
    title: "Tenant",
    cell: ({ tenant, name }) => <TitleCell title={name ?? "Deleted tenant"}>{tenant}</TitleCell>,
  },
  numberColumn("Events", "w-24 md:w-32", (row) => formatCount(row.events)),
  numberColumn("Deliveries", "w-28 md:w-32", (row) => formatCount(row.deliveries)),
  numberColumn("Attempts", "w-32 max-sm:hidden", (row) => formatCount(row.attempts)),
  numberColumn("Payload size", "w-32 max-sm:hidden", (row) => formatBytes(row.payload_bytes)),
];

const CSV_COLUMNS = usageRow.keyof().options;

const usageCsv = (rows: UsageRow[]) =>
  csvHeader(CSV_COLUMNS) +
  rows.map((row) => csvLine(CSV_COLUMNS.map((name) => row[name]?.toString()))).join("");

export function UsagePage() {
  const api = useApi();
  const [months] = useState(() => usageMonths(Date.now()));
  const [{ tenant, month: selected }, change] = useUrlState(["tenant", "month"]);
  const month = months.find((each) => each === selected) ?? months[0]!;
  const list = usePagedList(["usage", month, tenant], async (cursor, signal) => {
    const page = await api.stats.usage({ month, tenant, cursor }, { signal });
    // Deleted tenants can share an id with each other and with a current tenant.
    return { ...page, data: page.data.map((row, index) => ({ ...row, id: `${index} ${row.tenant}` })) };
  });
  const download = useAction(async () => {
    const rows = await allPages((page) => api.stats.usage({ month, tenant, ...page }));
    saveFile(new Blob([usageCsv(rows)], { type: "text/csv" }), `usage-${month}.csv`);
  });

  return (
    <Page
      title="Usage"
      description={`Each tenant's totals for a month in UTC, kept for ${USAGE_MONTHS_KEPT} months. Replays count as deliveries. Duplicates and test events are not counted.`}
      actions={
        <Button icon={Download} pending={download.isPending} onClick={() => download.mutate()}>
          Download CSV
        </Button>
      }
    >
      <FilterBar
        actions={
          <Select
            aria-label="Month"
            value={month}
            onChange={(event) => change({ month: event.target.value })}
          >
            {months.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </Select>
        }
      >
        <TenantFilter />
      </FilterBar>
      <DataTable
        label="Usage"
        columns={COLUMNS}
        list={list}
        empty={{
          icon: ChartColumn,
          title: tenant ? "No usage in this month" : "No tenants yet",
          detail: "The report shows one row per tenant for each month.",
        }}
      />
    </Page>
  );
}
