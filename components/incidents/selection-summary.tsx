import type { UseQueryResult } from "@tanstack/react-query";
import { EventSheet } from "@/components/events/event-sheet";
import { createdAtColumn, DataTable, TitleCell, type Column } from "@/components/patterns/data-table";
import { formatCount, pluralize } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { statusName } from "@/components/patterns/status-badge";
import { useOpenRow } from "@/components/patterns/use-url-state";
import { Alert } from "@/components/ui/alert";
import { SectionHeading } from "@/components/ui/card";
import { Progress } from "@/components/ui/progress";
import { countDeliveries } from "./selection";
import type { Summary } from "./use-summary";

/** The size of the selection, and how much of it has ended, which is the progress of a release. */
export function SelectionTotal({ query }: { query: UseQueryResult<Summary> }) {
  return (
    <Loaded query={query} skeleton="h-5">
      {({ total, tenant_count, by_status: { pending }, complete }) => {
        if (!complete)
          return (
            <Alert tone="warning" title="There are too many deliveries to count them all.">
              Actions apply to the whole selection. For exact counts, choose a later start under Created.
            </Alert>
          );
        if (total === 0) return <p className="text-muted">No deliveries match this selection yet.</p>;
        return (
          <div className="space-y-2">
            <p className="tabular-nums">
              {countDeliveries(total)} for {pluralize(tenant_count, "tenant")}.{" "}
              {pending > 0 ? `${formatCount(pending)} still pending.` : "None is pending."}
            </p>
            {pending > 0 && (
              <Progress label="Deliveries that have ended" value={total - pending} max={total} />
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

type TenantRow = Summary["tenants"][number] & { id: string };

const countColumn = (status: keyof Summary["by_status"], className: string): Column<TenantRow> => ({
  title: statusName(status),
  className: `text-right tabular-nums ${className}`,
  cell: ({ by_status }) => formatCount(by_status[status]),
});

const TENANT_COLUMNS: Column<TenantRow>[] = [
  { title: "Tenant", cell: ({ id }) => <span className="font-medium">{id}</span> },
  countColumn("pending", "w-20 sm:w-28"),
  countColumn("delivered", "w-20 sm:w-28"),
  countColumn("dead_lettered", "w-28 max-sm:hidden"),
  countColumn("cancelled", "w-22 sm:w-28"),
];

const EVENT_COLUMNS: Column<Summary["sample_events"][number]>[] = [
  {
    title: "Event",
    cell: ({ id, type }) => (
      <TitleCell title={type}>
        <code>{id}</code>
      </TitleCell>
    ),
  },
  { title: "Tenant", className: "w-28 sm:w-48", cell: ({ tenant }) => tenant },
  { title: "Tags", className: "w-48 max-lg:hidden", cell: ({ tags }) => tags.join(", ") },
  createdAtColumn("Published", "w-40 text-right text-muted max-sm:hidden"),
];

export function SelectionTables({ summary, onTenant }: { summary: Summary; onTenant(id: string): void }) {
  const { tenants, tenant_count, sample_events } = summary;
  const [eventId, showEvent] = useOpenRow();
  const largest =
    tenant_count > tenants.length
      ? `The ${tenants.length} with the most deliveries, of ${formatCount(tenant_count)}. `
      : "";
  return (
    <>
      <SectionHeading
        title="Sample events"
        description="The newest in the selection. Open one to check its payload."
      />
      <DataTable
        label="Sample events"
        columns={EVENT_COLUMNS}
        list={{ rows: sample_events }}
        onOpen={({ id }) => showEvent(id)}
        openId={eventId}
      />
      <SectionHeading title="Tenants" description={`${largest}Choose one to narrow the selection.`} />
      <DataTable
        label="Tenants"
        columns={TENANT_COLUMNS}
        list={{ rows: tenants.map((row) => ({ ...row, id: row.tenant })) }}
        onOpen={({ id }) => onTenant(id)}
      />
      {eventId && <EventSheet id={eventId} onClose={() => showEvent()} />}
    </>
  );
}
