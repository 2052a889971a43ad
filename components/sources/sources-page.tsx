"use client";

import { Import, Plus } from "lucide-react";
import { useState } from "react";
import { useApiQuery, useCan } from "@/components/auth/session";
import { DataTable, TitleCell, type Column } from "@/components/patterns/data-table";
import { formatCount } from "@/components/patterns/format";
import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { Page } from "@/components/patterns/page";
import { StatusBadge } from "@/components/patterns/status-badge";
import { Button } from "@/components/ui/button";
import type { Source } from "@/lib/contract/schemas/sources/source";
import { SourceDialog } from "./form/source-dialog";
import { describeSource, pathOf } from "./labels";

const NUMBER_CELL = "w-24 text-right tabular-nums max-md:hidden";

const COLUMNS: Column<Source & { id: string }>[] = [
  {
    title: "Source",
    cell: (source) => (
      <TitleCell title={source.name}>
        {source.error ? <span className="text-danger">{source.error}</span> : describeSource(source)}
      </TitleCell>
    ),
  },
  { title: "Status", className: "w-28", cell: ({ status }) => <StatusBadge status={status} /> },
  { title: "Lag", className: NUMBER_CELL, cell: ({ lag }) => (lag === null ? "Unknown" : formatCount(lag)) },
  { title: "Accepted", className: `${NUMBER_CELL} xl:w-32`, cell: ({ accepted }) => formatCount(accepted) },
  { title: "Rejected", className: NUMBER_CELL, cell: ({ rejected }) => formatCount(rejected) },
  {
    title: "To review",
    className: "w-22 text-right tabular-nums",
    cell: ({ rejected_pending }) => formatCount(rejected_pending),
  },
];

export function SourcesPage() {
  const [adding, setAdding] = useState(false);
  const { data, error, refetch } = useApiQuery(["sources"], (api) => api.sources.list(), {
    refetchInterval: ({ state }) => state.data && LIVE_REFRESH_MS,
  });
  return (
    <Page
      title="Sources"
      description="Workers publish events from these tables, topics and queues. Lag is the number of messages waiting."
      actions={
        useCan("manage_sources") && (
          <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
            Add source
          </Button>
        )
      }
    >
      <DataTable
        label="Sources"
        columns={COLUMNS}
        list={{ rows: data?.data.map((source) => ({ ...source, id: source.name })), error, retry: refetch }}
        href={(source) => pathOf(source)}
        empty={{
          icon: Import,
          title: "No sources yet",
          detail:
            "A source publishes events from an outbox table in your database, a Kafka topic or an SQS queue.",
        }}
      />
      {adding && <SourceDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
