"use client";

import { clsx } from "clsx";
import { Bell, Check, Info, Mail, TriangleAlert, X, type LucideIcon } from "lucide-react";
import Link from "next/link";
import { createdAtColumn, DataTable, type Column } from "@/components/patterns/data-table";
import { ChoiceFilter, FilterBar } from "@/components/patterns/filter-bar";
import { withoutScheme } from "@/components/patterns/format";
import { Page } from "@/components/patterns/page";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { Badge, type Tone } from "@/components/ui/badge";
import { buttonClass } from "@/components/ui/button";
import {
  NOTICE_KINDS,
  NOTICE_TITLES,
  portalPathOf,
  type Notice,
  type NoticeKind,
} from "@/lib/contract/schemas/notice";

const REFRESH_MS = 15_000;

const STYLES: Record<NoticeKind, [Tone, LucideIcon]> = {
  endpoint_disabled: ["danger", X],
  endpoint_last_warning: ["danger", TriangleAlert],
  endpoint_failing: ["warning", TriangleAlert],
  dead_letters: ["warning", TriangleAlert],
  poison_event: ["warning", TriangleAlert],
  webhook_ips_changing: ["accent", Info],
  secret_old: ["accent", Info],
  endpoint_recovered: ["success", Check],
};

function Summary({
  notice: { kind, endpoint_id, endpoint_description, endpoint_url, message },
}: {
  notice: Notice;
}) {
  const [tone, Icon] = STYLES[kind];
  return (
    <span className="block py-3 whitespace-normal">
      <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <Badge tone={tone} icon={Icon}>
          {NOTICE_TITLES[kind]}
        </Badge>
        {endpoint_description && <span className="font-medium wrap-anywhere">{endpoint_description}</span>}
        {endpoint_id && (
          <span className={clsx("wrap-anywhere", endpoint_description ? "text-muted" : "font-medium")}>
            {withoutScheme(endpoint_url)}
          </span>
        )}
      </span>
      <span className="mt-1 block max-w-3xl text-muted">{message}</span>
    </span>
  );
}

const COLUMNS: Column<Notice>[] = [
  { title: "Notice", cell: (notice) => <Summary notice={notice} /> },
  createdAtColumn("Time", "w-24 text-muted", { relative: true }),
];

export function NoticesPage() {
  const api = useApi();
  const [params, change] = useUrlState(["kind"]);
  const kind = NOTICE_KINDS.find((known) => known === params.kind);
  const list = usePagedList(
    ["notices", kind],
    (cursor, signal) => api.notices.list({ kind, cursor }, { signal }),
    { refreshMs: REFRESH_MS },
  );
  return (
    <Page
      title="Notices"
      description="Alerts about your endpoints and deliveries, newest first."
      actions={
        <Link href="/portal/settings?tab=notifications" className={buttonClass("secondary")}>
          <Mail />
          Notification settings
        </Link>
      }
    >
      <FilterBar>
        <ChoiceFilter
          label="Type"
          options={NOTICE_KINDS.map((value) => ({ value, label: NOTICE_TITLES[value] }))}
          value={kind}
          onChange={(kind) => change({ kind })}
        />
      </FilterBar>
      <DataTable
        label="Notices"
        columns={COLUMNS}
        list={list}
        href={portalPathOf}
        onClearFilters={kind && (() => change({ kind: undefined }))}
        empty={{
          icon: Bell,
          title: "No notices",
          detail:
            "A notice appears here when an endpoint keeps failing, deliveries are dead-lettered, or a signing secret is 90 days old.",
        }}
      />
    </Page>
  );
}
