"use client";

import { Shapes } from "lucide-react";
import { useEndpoints } from "@/components/endpoints/endpoint-names";
import type { Column } from "@/components/patterns/data-table";
import { pluralize } from "@/components/patterns/format";
import { Page } from "@/components/patterns/page";
import { Time } from "@/components/patterns/time";
import { matchesType } from "@/lib/contract/type-pattern";
import { EventTypeSheet, type TypeRow } from "./event-type-sheet";
import { BASE_TYPE_COLUMNS, TypeTable } from "./type-table";
import { useKnownTypes } from "./use-known-types";

const COLUMNS: Column<TypeRow>[] = [
  ...BASE_TYPE_COLUMNS,
  {
    title: "Subscribers",
    className: "w-30",
    cell: ({ subscribers }) =>
      subscribers &&
      (subscribers.length > 0 ? (
        pluralize(subscribers.length, "endpoint")
      ) : (
        <span className="text-muted">None</span>
      )),
  },
  {
    title: "Last event",
    className: "w-32 text-right max-sm:hidden",
    cell: ({ last_published_at: at }) => (
      <span className="text-muted">{at ? <Time value={at} relative /> : "None recently"}</span>
    ),
  },
];

export function EventTypesPage() {
  const types = useKnownTypes();
  const endpoints = useEndpoints();
  const all = types.data?.map((type) => ({
    ...type,
    id: type.name,
    subscribers: endpoints?.filter(({ event_types, filtered_event_types }) =>
      [...event_types, ...filtered_event_types].some((pattern) => matchesType(pattern, type.name)),
    ),
  }));

  return (
    <Page
      title="Event types"
      description="The events that you can subscribe to, with their schemas and examples."
    >
      <TypeTable
        all={all}
        query={types}
        columns={COLUMNS}
        sheet={EventTypeSheet}
        empty={{
          icon: Shapes,
          title: "No event types yet",
          detail:
            "An event type appears here after its first event is published. Until then, you can subscribe by name or to all events.",
        }}
      />
    </Page>
  );
}
