"use client";

import { Shapes } from "lucide-react";
import { useEndpoints } from "@/components/endpoints/endpoint-names";
import type { Column } from "@/components/patterns/data-table";
import { EmptyState } from "@/components/patterns/empty-state";
import { pluralize } from "@/components/patterns/format";
import { Page } from "@/components/patterns/page";
import { Time } from "@/components/patterns/time";
import { matchesType } from "@/lib/contract/type-pattern";
import { EventTypeSheet, type TypeRow } from "./event-type-sheet";
import { NAMING_COLUMNS, TypeTable } from "./type-table";
import { useKnownTypes } from "./use-known-types";

const COLUMNS: Column<TypeRow>[] = [
  ...NAMING_COLUMNS,
  {
    title: "Sent to",
    className: "w-30",
    cell: ({ takers }) =>
      takers &&
      (takers.length > 0 ? (
        pluralize(takers.length, "endpoint")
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
  const types = useKnownTypes();
  const endpoints = useEndpoints();
  const all = types.data?.map((type) => ({
    ...type,
    id: type.name,
    takers: endpoints?.filter(({ event_types, filtered_event_types }) =>
      [...event_types, ...filtered_event_types].some((pattern) => matchesType(pattern, type.name)),
    ),
  }));

  return (
    <Page title="Event types" description="What you can subscribe to, and what each event looks like.">
      <TypeTable
        all={all}
        query={types}
        columns={COLUMNS}
        sheet={EventTypeSheet}
        empty={
          <EmptyState
            icon={Shapes}
            title="No event types yet"
            detail="A type appears here with its first event. An endpoint can subscribe to it before that, by name or by taking all events."
          />
        }
      />
    </Page>
  );
}
