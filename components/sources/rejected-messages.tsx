import { CircleCheck, RotateCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { useApi, useCan } from "@/components/auth/session";
import { createdAtColumn, DataTable, TitleCell, type Column } from "@/components/patterns/data-table";
import { formatCount, pluralize } from "@/components/patterns/format";
import { FormDialog } from "@/components/patterns/form-dialog";
import { rowNavigation, useLiveList } from "@/components/patterns/live-list";
import { useOpenRow } from "@/components/patterns/use-url-state";
import { Button } from "@/components/ui/button";
import { SectionHeading } from "@/components/ui/card";
import { toast } from "@/components/ui/toast";
import type { RejectedMessage } from "@/lib/contract/schemas/sources/rejected-message";
import type { Source } from "@/lib/contract/schemas/sources/source";
import { retryAllRejected } from "@/lib/contract/retry-all-rejected";
import { REASON_LABELS } from "./labels";
import { RejectedMessageSheet } from "./rejected-message-sheet";

const COLUMNS: Column<RejectedMessage>[] = [
  {
    title: "Reason",
    cell: ({ reason, detail }) => <TitleCell title={REASON_LABELS[reason]}>{detail}</TitleCell>,
  },
  {
    title: "Tenant",
    className: "w-44 max-md:hidden",
    cell: ({ tenant }) => tenant ?? <span className="text-muted">Unknown</span>,
  },
  createdAtColumn("Rejected", "w-28 text-right", { relative: true }),
];

export function RejectedMessages({ source: { name, rejected_pending } }: { source: Source }) {
  const [api, canManage] = [useApi(), useCan("manage_sources")];
  const [openId, open] = useOpenRow();
  const [dialog, setDialog] = useState<"retry" | "discard">();
  const close = () => setDialog(undefined);
  const { list, hoverProps, controls } = useLiveList(
    ["sources", name, "rejected"],
    (cursor, signal) => api.sources.listRejected({ name, cursor }, { signal }),
    Boolean(openId),
  );
  const messages = pluralize(rejected_pending, "rejected message");

  async function retryAll() {
    const { accepted, rejected } = await retryAllRejected((cursor) =>
      api.sources.retryAllRejected({ name, cursor }),
    );
    const published = `Published ${pluralize(accepted, "message")}.`;
    if (rejected === 0) toast.success(published);
    else toast.error(new Error(`${published} Rejected again: ${formatCount(rejected)}.`));
  }

  async function discardAll() {
    const { discarded } = await api.sources.discardAllRejected({ name });
    toast.success(`Discarded ${pluralize(discarded, "message")}.`);
  }

  return (
    <section className="space-y-3">
      <SectionHeading
        title="Rejected messages"
        description="These could not become events. Fix the cause and retry them, or discard them."
        actions={
          <>
            {controls}
            {canManage && rejected_pending > 0 && (
              <>
                <Button icon={Trash2} onClick={() => setDialog("discard")}>
                  Discard all
                </Button>
                <Button icon={RotateCw} onClick={() => setDialog("retry")}>
                  Retry all
                </Button>
              </>
            )}
          </>
        }
      />
      <div {...hoverProps}>
        <DataTable
          label="Rejected messages"
          columns={COLUMNS}
          list={list}
          onOpen={({ id }) => open(id)}
          openId={openId}
          empty={{
            icon: CircleCheck,
            title: "No rejected messages",
            detail: "A message that cannot become an event is listed here, and reading continues.",
          }}
        />
      </div>
      {openId && list.rows && (
        <RejectedMessageSheet
          name={name}
          id={openId}
          row={list.rows.find(({ id }) => id === openId)}
          navigation={rowNavigation(list, openId, open)}
          onClose={() => open()}
        />
      )}
      {dialog === "retry" && (
        <FormDialog
          title={`Retry ${messages}?`}
          description="They are published oldest first, with the source's current settings. Those that are rejected again stay in the list."
          action="Retry messages"
          onSubmit={retryAll}
          onClose={close}
        />
      )}
      {dialog === "discard" && (
        <FormDialog
          danger
          title={`Discard ${messages}?`}
          description="They will never become events. This cannot be undone."
          action="Discard messages"
          onSubmit={discardAll}
          onClose={close}
        />
      )}
    </section>
  );
}
