"use client";

import { ListX, ServerOff } from "lucide-react";
import { Activity } from "./charts/activity";
import { formatLatency, formatShare } from "./charts/format";
import { StatTiles } from "./charts/stat-tiles";
import { useRange, useStats } from "./charts/use-stats";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { pluralize, formatCount } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { Page } from "@/components/patterns/page";
import { Time } from "@/components/patterns/time";
import { SectionHeading } from "@/components/ui/card";
import { Segmented } from "@/components/ui/segmented";
import type { SystemHealth } from "@/lib/contract/schemas/system";
import { CurrentStatus } from "./current-status";
import { useStaleData } from "@/components/patterns/stale-data";
import { SystemWarnings, useSystemHealth } from "./system-warnings";

const SLA_TARGET = 0.999;
const NUMBER_CELL = "w-18 text-right tabular-nums";

const WORKER_COLUMNS: Column<SystemHealth["workers"][number]>[] = [
  { title: "Worker", className: "font-medium", cell: ({ id }) => id },
  { title: "Pool", className: "w-20 max-md:hidden", cell: ({ pool }) => pool },
  {
    title: "Status",
    className: "w-32",
    cell: ({ status }) => <CurrentStatus status={status === "working" ? "active" : "silent"} />,
  },
  {
    title: "Endpoints",
    className: "w-28 text-right tabular-nums max-sm:hidden",
    cell: ({ endpoints, busy_endpoints }) =>
      `${formatCount(endpoints)} (${formatCount(busy_endpoints)} busy)`,
  },
  {
    title: "Last seen",
    className: "w-28 text-right text-muted",
    cell: (row) => <Time value={row.seen_at} relative />,
  },
];

const QUEUE_COLUMNS: Column<SystemHealth["queues"][number] & { id: string }>[] = [
  { title: "Queue", className: "font-medium", cell: ({ name }) => name },
  { title: "Waiting", className: NUMBER_CELL, cell: ({ waiting }) => formatCount(waiting) },
  { title: "Delayed", className: NUMBER_CELL, cell: ({ delayed }) => formatCount(delayed) },
  { title: "Active", className: NUMBER_CELL, cell: ({ active }) => formatCount(active) },
];

export function SystemPage() {
  const range = useRange();
  return (
    <Page title="System" description="The health of Hookhaul's workers and queues.">
      <SystemWarnings showHealthy />
      <Loaded query={useSystemHealth()} skeleton="h-96">
        {(system) => (
          <>
            <HealthSummary system={system} />
            <div className="grid items-start gap-x-3 gap-y-5 xl:grid-cols-[3fr_2fr]">
              <section className="space-y-3">
                <SectionHeading title="Workers" />
                <DataTable
                  label="Workers"
                  columns={WORKER_COLUMNS}
                  list={{ rows: system.workers }}
                  empty={{
                    icon: ServerOff,
                    title: "No workers",
                    detail: "Run “hookhaul worker” to start a worker.",
                  }}
                />
              </section>
              <section className="space-y-3">
                <SectionHeading title="Wake-up queues" />
                <DataTable
                  label="Queues"
                  columns={QUEUE_COLUMNS}
                  list={{ rows: system.queues.map((queue) => ({ ...queue, id: queue.name })) }}
                  empty={{
                    icon: ListX,
                    title: "Redis is unreachable",
                    detail: "Workers poll Postgres until Redis is available.",
                  }}
                />
              </section>
            </div>
          </>
        )}
      </Loaded>
      <SectionHeading title="Activity across all tenants" actions={<Segmented {...range} />} />
      <Activity query={useStats({}, range.value)} />
    </Page>
  );
}

function HealthSummary({ system }: { system: SystemHealth & { lagMs: number } }) {
  const isCurrent = !useStaleData();
  const onTime = system.last_hour.delivered_within_30s;
  const target = `${formatShare(SLA_TARGET)} target`;
  return (
    <StatTiles
      tiles={{
        "Within 30 s, last hour": [
          formatShare(onTime),
          onTime === null ? (
            "No deliveries"
          ) : onTime >= SLA_TARGET ? (
            isCurrent && `Meets the ${target}`
          ) : (
            <span className="font-medium text-warning">Below the {target}</span>
          ),
        ],
        "Oldest due delivery": [
          system.oldest_due_at ? formatLatency(system.lagMs) : "None",
          `${pluralize(system.due, "delivery", "deliveries")} ready to send`,
        ],
        Backlog: [formatCount(system.backlog), "Includes retries and paused endpoints"],
        "Running tasks": [formatCount(system.running_tasks), "Replays, broadcasts, purges"],
      }}
    />
  );
}
