import { ScrollText } from "lucide-react";
import { createdAtColumn, DataTable, type Column } from "@/components/patterns/data-table";
import { Copyable, DescriptionList } from "@/components/patterns/description-list";
import { FilterBar } from "@/components/patterns/filter-bar";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { rowNavigation } from "@/components/patterns/live-list";
import { Time } from "@/components/patterns/time";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useOpenRow, useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { Sheet } from "@/components/ui/sheet";
import type { Client } from "@/sdk";
import { useManagedTenant } from "@/components/auth/managed-tenant";
import { actionLabel } from "./action-label";
import { AuditFilter } from "./audit-filter";
import { Changes } from "./changes";

type Entry = Awaited<ReturnType<Client["auditLog"]["list"]>>["data"][number];

const targetOf = ({ detail: { email, name, url }, target_id }: Entry) =>
  [email, name, url].find((value): value is string => typeof value === "string" && value !== "") ?? target_id;

const COLUMNS: Column<Entry>[] = [
  { title: "Action", cell: ({ action }) => <span className="font-medium">{actionLabel(action)}</span> },
  { title: "Target", className: "max-md:hidden", cell: targetOf },
  { title: "Actor", className: "max-sm:hidden", cell: ({ actor }) => actor.name },
  createdAtColumn("Time", "w-28 text-muted", { relative: true }),
];
const WITH_TENANT = COLUMNS.toSpliced(2, 0, {
  title: "Tenant",
  className: "w-36 max-lg:hidden",
  cell: ({ tenant }) => tenant,
});

export function AuditLog() {
  const [api, tenant] = [useApi(), useManagedTenant()];
  const [filters, change, clearFilters] = useUrlState(["action", "actor_id", "target_id"]);
  const [open, show] = useOpenRow();
  const list = usePagedList(["audit-log", tenant, filters], (cursor, signal) =>
    api.auditLog.list({ ...filters, tenant, cursor }, { signal }),
  );
  const rows = list.rows ?? [];
  const clear = Object.keys(filters).length > 0 && clearFilters;
  const filter = (field: keyof typeof filters, label: string, nameIn: (entry: Entry) => string) => (
    <AuditFilter
      field={field}
      label={label}
      value={filters[field]}
      name={rows[0] && !list.outdated ? nameIn(rows[0]) : undefined}
      onChange={(value) => change({ [field]: value })}
    />
  );
  const shown = rows.find(({ id }) => id === open);

  return (
    <>
      <FilterBar onClear={clear}>
        {filter("action", "Action", ({ action }) => actionLabel(action))}
        {filter("target_id", "Target", targetOf)}
        {filter("actor_id", "Actor", ({ actor }) => actor.name)}
      </FilterBar>
      <DataTable
        label="Audit log"
        columns={tenant ? COLUMNS : WITH_TENANT}
        list={list}
        onClearFilters={clear}
        onOpen={({ id }) => show(id)}
        openId={open}
        empty={{
          icon: ScrollText,
          title: "No activity yet",
          detail: "The audit log records every change, and every time a secret is revealed.",
        }}
      />
      {shown && (
        <Sheet
          title={actionLabel(shown.action)}
          navigation={rowNavigation(list, shown.id, show)}
          onClose={() => show()}
        >
          <DescriptionList
            items={{
              Time: <Time value={shown.created_at} />,
              Actor: shown.actor.name,
              "Actor ID": <Copyable text={shown.actor.id} name="actor ID" />,
              Target: <Copyable text={shown.target_id} name="target ID" />,
              Tenant: !tenant && shown.tenant,
            }}
          />
          <Changes changes={shown.changes} />
          {Object.keys(shown.detail).length > 0 && (
            <JsonViewer label="Details" text={JSON.stringify(shown.detail)} />
          )}
        </Sheet>
      )}
    </>
  );
}
