"use client";

import { Download, Gauge } from "lucide-react";
import { useState } from "react";
import { formatLatency, formatShare } from "./charts/format";
import { allPages } from "@/components/patterns/all-pages";
import { DataTable, numberColumn, TitleCell, type Column } from "@/components/patterns/data-table";
import { FilterBar } from "@/components/patterns/filter-bar";
import { formatCount } from "@/components/patterns/format";
import { Page } from "@/components/patterns/page";
import { saveFile } from "@/components/patterns/save-file";
import { useAction } from "@/components/patterns/use-action";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { TenantFilter } from "@/components/auth/managed-tenant";
import { Button } from "@/components/ui/button";
import { Segmented } from "@/components/ui/segmented";
import { reportableMonths, type SlaRow } from "@/lib/contract/schemas/sla";
import { slaCsv } from "./sla-csv";
import { tenantPath } from "@/components/tenants/use-open-portal";

const COLUMNS: Column<SlaRow & { id: string }>[] = [
  {
    title: "Tenant",
    cell: ({ tenant, name }) => <TitleCell title={name}>{tenant}</TitleCell>,
  },
  numberColumn("Deliveries", "w-24 max-sm:hidden", (row) => formatCount(row.deliveries)),
  numberColumn("On time", "w-20", (row) => formatShare(row.on_time_share)),
  numberColumn("Receiver misses", "w-32 max-md:hidden", (row) => formatCount(row.missed_by_receiver)),
  numberColumn("SLA misses", "w-24 max-md:hidden", (row) => formatCount(row.missed_by_hookhaul)),
  numberColumn("Held by admin", "w-32 max-xl:hidden", (row) => formatCount(row.missed_by_suspension)),
  numberColumn("Pending", "w-20 max-xl:hidden", (row) => formatCount(row.pending)),
  numberColumn("Receiver p95", "w-28 max-xl:hidden", (row) => formatLatency(row.latency_ms?.p95)),
  numberColumn("SLA", "w-20 font-medium", (row) => formatShare(row.hookhaul_share)),
];

export function SlaPage() {
  const api = useApi();
  const [months] = useState(() => reportableMonths(Date.now()));
  const [{ tenant, month: selected }, change] = useUrlState(["tenant", "month"]);
  const month = months.find((each) => each === selected) ?? months[0]!;
  const list = usePagedList(["sla", month, tenant], async (cursor, signal) => {
    const page = await api.stats.sla({ month, tenant, cursor }, { signal });
    return { ...page, data: page.data.map((row) => ({ ...row, id: row.tenant })) };
  });
  const download = useAction(async () => {
    const rows = await allPages((page) => api.stats.sla({ month, tenant, ...page }));
    saveFile(new Blob([slaCsv(rows)], { type: "text/csv" }), `sla-${month}.csv`);
  });

  return (
    <Page
      title="SLA report"
      description="A delivery is on time if it succeeds within 30 seconds. The SLA excludes delays caused by a receiver's failures, pauses and limits, or by a suspension. Late replays are not counted."
      actions={
        <Button icon={Download} pending={download.isPending} onClick={() => download.mutate()}>
          Download CSV
        </Button>
      }
    >
      <FilterBar
        actions={
          <Segmented
            label="Month"
            options={months.toReversed()}
            value={month}
            onChange={(month) => change({ month })}
          />
        }
      >
        <TenantFilter />
      </FilterBar>
      <DataTable
        label="SLA report"
        columns={COLUMNS}
        list={list}
        href={({ id }) => tenantPath(id)}
        empty={{
          icon: Gauge,
          title: "No tenants yet",
          detail: "The report shows one row per tenant for each month.",
        }}
      />
    </Page>
  );
}
