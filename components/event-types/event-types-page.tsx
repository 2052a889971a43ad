"use client";

import { Shapes } from "lucide-react";
import { useEndpoints } from "@/components/deliveries/endpoint-names";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { EmptyState } from "@/components/patterns/empty-state";
import { counted } from "@/components/patterns/format";
import { steppingIn } from "@/components/patterns/live-list";
import { Page } from "@/components/patterns/page";
import { Time } from "@/components/patterns/time";
import { useUrlState } from "@/components/patterns/use-url-state";
import { SearchInput } from "@/components/ui/search-input";
import { matchesType } from "@/lib/contract/type-pattern";
import { EventTypeSheet, type TypeRow } from "./event-type-sheet";
import { mentions, useKnownTypes } from "./use-known-types";

const COLUMNS: Column<TypeRow>[] = [
  {
    title: "Type",
    className: "md:w-1/3",
    cell: ({ name }) => <code className="text-xs font-medium">{name}</code>,
  },
  {
    title: "Description",
    className: "max-md:hidden",
    cell: ({ description }) => <span className="text-muted">{description || "–"}</span>,
  },
  {
    title: "Sent to",
    className: "w-30",
    cell: ({ takers }) =>
      takers &&
      (takers.length > 0 ? (
        counted(takers.length, "endpoint")
      ) : (
        <span className="text-muted">No endpoint</span>
      )),
  },
  {
    title: "Last event",
    className: "w-32 text-right max-sm:hidden",
    cell: ({ last_published_at: at }) => (
      <span className="text-muted">{at ? <Time value={at} relative /> : "None lately"}</span>
    ),
  },
];

export function EventTypesPage() {
  const [{ q = "", open }, change] = useUrlState(["q", "open"]);
  const types = useKnownTypes();
  const endpoints = useEndpoints();
  const all = types.data?.map((type) => ({
    ...type,
    id: type.name,
    takers: endpoints?.filter(({ event_types, filtered_event_types }) =>
      [...event_types, ...filtered_event_types].some((pattern) => matchesType(pattern, type.name)),
    ),
  }));
  const rows = all?.filter((row) => mentions(row, q));
  const opened = all?.find(({ id }) => id === open);

  return (
    <Page title="Event types" description="What you can subscribe to, and what each event looks like.">
      {all?.length !== 0 && (
        <div className="max-w-sm">
          <SearchInput label="Search event types" value={q} onChange={(q) => change({ q })} />
        </div>
      )}
      <DataTable
        label="Event types"
        columns={COLUMNS}
        list={{ rows, error: types.error, retry: types.refetch }}
        onOpen={({ id }) => change({ open: id })}
        openId={open}
        onClearFilters={q !== "" && (() => change({ q: undefined }))}
        empty={
          <EmptyState
            icon={Shapes}
            title="No event types yet"
            detail="A type appears here with its first event. An endpoint can subscribe to it before that, by name or by taking all events."
          />
        }
      />
      {opened && (
        <EventTypeSheet
          type={opened}
          stepping={steppingIn({ rows }, opened.id, (open) => change({ open }))}
          onClose={() => change({ open: undefined })}
        />
      )}
    </Page>
  );
}
