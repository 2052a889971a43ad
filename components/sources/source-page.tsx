"use client";

import { Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { useApi, useApiQuery, useCan } from "@/components/auth/session";
import { formatCount, formatDuration, pluralize } from "@/components/patterns/format";
import { FormDialog } from "@/components/patterns/form-dialog";
import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { Loaded } from "@/components/patterns/loaded";
import { Page } from "@/components/patterns/page";
import { StatusBadge } from "@/components/patterns/status-badge";
import { useAction } from "@/components/patterns/use-action";
import { useLeavePage } from "@/components/patterns/use-leave-page";
import { StatTiles } from "@/components/stats/charts/stat-tiles";
import { Alert } from "@/components/ui/alert";
import { Button } from "@/components/ui/button";
import { Menu, MenuItem } from "@/components/ui/menu";
import { toast } from "@/components/ui/toast";
import type { Source } from "@/lib/contract/schemas/sources/source";
import { SourceDialog } from "./form/source-dialog";
import { describeSource, SOURCES_PAGE } from "./labels";
import { RejectedMessages } from "./rejected-messages";

export function SourcePage({ name }: { name: string }) {
  const canManage = useCan("manage_sources");
  const query = useApiQuery(["sources", name], (api) => api.sources.get({ name }), {
    refetchInterval: ({ state }) => state.data && LIVE_REFRESH_MS,
  });
  const source = query.data;
  return (
    <Page
      parent={SOURCES_PAGE}
      title={
        <>
          {name} {source && <StatusBadge status={source.status} />}
        </>
      }
      description={source && describeSource(source)}
      actions={source && canManage && <SourceActions source={source} />}
    >
      <Loaded query={query} skeleton="h-96">
        {(source) => <SourceDetails source={source} />}
      </Loaded>
    </Page>
  );
}

function SourceDetails({ source }: { source: Source }) {
  const { error, lag, lag_seconds, accepted, rejected, rejected_pending } = source;
  const oldest = lag_seconds ? `, the oldest for ${formatDuration(lag_seconds * 1000)}` : "";
  return (
    <>
      {error && (
        <Alert tone="danger" title="This source cannot be read">
          {error}
        </Alert>
      )}
      <StatTiles
        tiles={{
          Lag:
            lag === null ? ["Unknown", "Not measured yet"] : [formatCount(lag), `Messages waiting${oldest}`],
          Accepted: [formatCount(accepted), "Messages that became events"],
          Rejected: [formatCount(rejected), "Including those retried or discarded"],
          "To review": [formatCount(rejected_pending), "Rejected messages listed below"],
        }}
      />
      <RejectedMessages source={source} />
    </>
  );
}

function SourceActions({ source }: { source: Source }) {
  const { name } = source;
  const api = useApi();
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const isPaused = source.status === "paused";
  const toggle = useAction(
    () => (isPaused ? api.sources.resume({ name }) : api.sources.pause({ name })),
    ({ status }) =>
      status === "paused" ? "Paused. New messages wait in the source." : "Reading has resumed.",
  );
  return (
    <>
      <Menu trigger="More actions">
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
          Delete
        </MenuItem>
      </Menu>
      <Button icon={isPaused ? Play : Pause} pending={toggle.isPending} onClick={() => toggle.mutate()}>
        {isPaused ? "Resume" : "Pause"}
      </Button>
      <Button icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
      {dialog === "edit" && <SourceDialog source={source} onClose={close} />}
      {dialog === "delete" && <DeleteDialog source={source} onClose={close} />}
    </>
  );
}

function DeleteDialog({ source: { name, rejected_pending }, onClose }: { source: Source; onClose(): void }) {
  const [api, leavePage] = [useApi(), useLeavePage()];
  const alsoDeleted = rejected_pending > 0 ? ` and ${pluralize(rejected_pending, "rejected message")}` : "";
  return (
    <FormDialog
      danger
      title={`Delete ${name}?`}
      description={`Its settings${alsoDeleted} will be deleted, which cannot be undone. Unread messages stay in the table, topic or queue.`}
      action="Delete source"
      onSubmit={async () => {
        await api.sources.delete({ name });
        toast.success(`Deleted ${name}.`);
        await leavePage(SOURCES_PAGE.href);
      }}
      onClose={onClose}
    />
  );
}
