import { ScrollText } from "lucide-react";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { EmptyState } from "@/components/patterns/empty-state";
import { Copyable, DescriptionList } from "@/components/patterns/description-list";
import { ChoiceFilter, FilterBar } from "@/components/patterns/filter-bar";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { Time } from "@/components/patterns/time";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { Sheet } from "@/components/ui/sheet";
import type { Client } from "@/sdk";
import { useManagedTenant } from "@/components/auth/managed-tenant";

type Entry = Awaited<ReturnType<Client["auditLog"]["list"]>>["data"][number];

/** "api_key.created" reads "API key created". */
const inWords = (action: string) =>
  action.replace(/[._]/g, " ").replace(/^api\b|^./, (start) => start.toUpperCase());

const subjectOf = ({ detail: { email, name, url }, target_id }: Entry) =>
  [email, name, url].find((value) => typeof value === "string") ?? target_id;

const COLUMNS: Column<Entry>[] = [
  { title: "Action", cell: ({ action }) => <span className="font-medium">{inWords(action)}</span> },
  { title: "Subject", className: "max-md:hidden", cell: subjectOf },
  { title: "By", className: "max-sm:hidden", cell: ({ actor }) => actor.name },
  {
    title: "Time",
    className: "w-28 text-muted",
    cell: (entry) => <Time value={entry.created_at} relative />,
  },
];
const WITH_TENANT = COLUMNS.toSpliced(2, 0, {
  title: "Tenant",
  className: "w-36 max-lg:hidden",
  cell: ({ tenant }) => tenant,
});

export function AuditLog() {
  const [api, tenant] = [useApi(), useManagedTenant()];
  const [{ open, ...filters }, change] = useUrlState(["action", "actor_id", "target_id", "open"]);
  const list = usePagedList(["audit-log", tenant, filters], (cursor, signal) =>
    api.auditLog.list({ ...filters, tenant, cursor }, { signal }),
  );
  const rows = list.rows ?? [];
  const clear =
    Object.keys(filters).length > 0 && (() => change({ action: "", actor_id: "", target_id: "" }));
  const filter = (name: keyof typeof filters, label: string, option: (entry: Entry) => [string, string]) => (
    <ChoiceFilter
      label={label}
      freeText
      options={[...new Map(rows.map(option))].map(([value, label]) => ({ value, label }))}
      value={filters[name]}
      onChange={(value) => change({ [name]: value })}
    />
  );
  const index = rows.findIndex(({ id }) => id === open);
  const opener = (entry: Entry | undefined) => entry && (() => change({ open: entry.id }));
  const shown = rows[index];

  return (
    <>
      <FilterBar onClear={clear}>
        {filter("action", "Action", ({ action }) => [action, inWords(action)])}
        {filter("target_id", "Subject", (entry) => [entry.target_id, subjectOf(entry)])}
        {filter("actor_id", "By", ({ actor }) => [actor.id, actor.name])}
      </FilterBar>
      <DataTable
        label="Audit log"
        columns={tenant ? COLUMNS : WITH_TENANT}
        list={list}
        onClearFilters={clear}
        onOpen={({ id }) => change({ open: id })}
        openId={open}
        empty={
          <EmptyState
            icon={ScrollText}
            title="Nothing yet"
            detail="Every change, and every look at a secret, is listed here."
          />
        }
      />
      {shown && (
        <Sheet
          title={inWords(shown.action)}
          stepping={{ previous: opener(rows[index - 1]), next: opener(rows[index + 1]) }}
          onClose={() => change({ open: undefined })}
        >
          <DescriptionList
            facts={{
              Time: <Time value={shown.created_at} />,
              By: shown.actor.name,
              "Their id": <Copyable text={shown.actor.id} name="their id" />,
              Subject: <Copyable text={shown.target_id} name="the subject's id" />,
              Tenant: !tenant && shown.tenant,
            }}
          />
          {Object.keys(shown.detail).length > 0 && (
            <JsonViewer label="Details" text={JSON.stringify(shown.detail)} />
          )}
        </Sheet>
      )}
    </>
  );
}
