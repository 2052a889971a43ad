"use client";

import { Plus, Shapes, Upload } from "lucide-react";
import { useState } from "react";
import { BASE_TYPE_COLUMNS, TypeTable } from "./type-table";
import { allPages } from "@/components/patterns/all-pages";
import type { Column } from "@/components/patterns/data-table";
import { Page } from "@/components/patterns/page";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApiQuery, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import type { EventTypeResponse } from "@/lib/contract/schemas/event-type";
import { AdminEventTypeSheet, EventTypeFlags } from "./admin-event-type-sheet";
import { ImportDialog } from "./import-dialog";
import { TypeDialog } from "./type-dialog";

const COLUMNS: Column<EventTypeResponse>[] = [
  ...BASE_TYPE_COLUMNS,
  {
    title: "Latest version",
    className: "w-36 max-sm:hidden",
    cell: ({ versions }) => versions[0] ?? <span className="text-muted">None</span>,
  },
  {
    title: "Flags",
    className: "w-28 sm:w-44",
    cell: (type) => <EventTypeFlags {...type} deprecated={false} />,
  },
];

export function AdminEventTypesPage() {
  const [, change] = useUrlState(["open"]);
  const [dialog, setDialog] = useState<"new" | "import">();
  const onClose = () => setDialog(undefined);
  const query = useApiQuery(["event-catalog"], (api) => allPages((page) => api.eventTypes.list(page)));
  const actions = useCan("administer") && (
    <>
      <Button icon={Upload} onClick={() => setDialog("import")}>
        Import OpenAPI
      </Button>
      <Button icon={Plus} variant="primary" onClick={() => setDialog("new")}>
        New event type
      </Button>
    </>
  );

  return (
    <Page title="Event types" description="The event catalog that all tenants see." actions={actions}>
      <TypeTable
        all={query.data?.map((type) => ({ ...type, id: type.name }))}
        query={query}
        columns={COLUMNS}
        sheet={AdminEventTypeSheet}
        empty={{
          icon: Shapes,
          title: "No event types yet",
          detail:
            "Add the event types that you publish, so that tenants know what they can subscribe to. You can also import them from an OpenAPI document.",
        }}
      />
      {dialog === "import" && <ImportDialog onClose={onClose} />}
      {dialog === "new" && <TypeDialog onSaved={(open) => change({ open })} onClose={onClose} />}
    </Page>
  );
}
