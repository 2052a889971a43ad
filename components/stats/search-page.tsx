"use client";

import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import Link from "next/link";
import { createdAtColumn, DataTable, TitleCell, type Column } from "@/components/patterns/data-table";
import { Page } from "@/components/patterns/page";
import { useDebounced } from "@/components/patterns/use-debounced";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useOpenRow, useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { EventSheet } from "@/components/events/event-sheet";
import { Badge } from "@/components/ui/badge";
import { linkClass } from "@/components/ui/button";
import { SearchInput } from "@/components/ui/search-input";
import type { SearchResult } from "@/lib/contract/schemas/system";
import { tenantPath, useOpenPortal } from "@/components/tenants/use-open-portal";

const endpointPath = ({ endpoint_id }: SearchResult) => `/portal/endpoints/${endpoint_id}`;

/** A result opens in its tenant's portal, or in a tab of the Access page, or else on its tenant's page. */
const KINDS: Record<
  SearchResult["type"],
  { name: string; accessTab?: string; portalPath?(result: SearchResult): string }
> = {
  tenant: { name: "Tenant" },
  endpoint: { name: "Endpoint", portalPath: endpointPath },
  subscription: { name: "Subscription", portalPath: endpointPath },
  event: { name: "Event", portalPath: ({ id }) => `/portal/events?open=${id}` },
  delivery: { name: "Delivery", portalPath: ({ id }) => `/portal/deliveries?open=${id}` },
  replay: { name: "Replay", portalPath: () => "/portal/dead-letters" },
  broadcast: { name: "Broadcast" },
  api_key: { name: "API key", accessTab: "keys" },
  user: { name: "User", accessTab: "users" },
};

const COLUMNS: Column<SearchResult>[] = [
  {
    title: "Type",
    className: "w-32",
    cell: ({ type, internal }) => <Badge>{internal ? "Internal event" : KINDS[type].name}</Badge>,
  },
  {
    title: "Result",
    primary: true,
    cell: ({ id, label }) => (
      <TitleCell title={label}>
        <code>{id}</code>
      </TitleCell>
    ),
  },
  {
    title: "Tenant",
    className: "w-48 max-sm:hidden",
    cell: ({ tenant }) =>
      tenant && (
        <Link href={tenantPath(tenant)} className={linkClass}>
          {tenant}
        </Link>
      ),
  },
  createdAtColumn("Created", "w-48 text-right text-muted max-md:hidden"),
];

export function SearchPage() {
  const [api, router, portal] = [useApi(), useRouter(), useOpenPortal()];
  const [params, change, clear] = useUrlState(["q"]);
  const [eventId, showEvent] = useOpenRow();
  const q = useDebounced(params.q?.trim());
  const list = usePagedList<SearchResult>(["search", q], async (_cursor, signal) =>
    q ? api.stats.search({ q }, { signal }) : { data: [] },
  );

  function open(result: SearchResult) {
    const { id, tenant, type, internal } = result;
    const tab = KINDS[type].accessTab;
    const path = KINDS[type].portalPath?.(result);
    if (internal) showEvent(id);
    else if (tab) router.push(`/admin/access?${new URLSearchParams({ tab, ...(tenant && { tenant }) })}`);
    else if (tenant && path) portal.mutate({ tenant, path });
    else router.push(tenant ? tenantPath(tenant) : "/admin/system");
  }

  return (
    <Page
      title="Search"
      description="Search across all tenants. Results open in the tenant's portal, which is recorded in the tenant's audit log."
    >
      <SearchInput
        label="ID, name, email, URL, key or tag"
        value={params.q ?? ""}
        onChange={(q) => change({ q })}
      />
      <DataTable
        label="Results"
        columns={COLUMNS}
        list={list}
        onOpen={open}
        onClearFilters={Boolean(q) && clear}
        empty={{
          icon: Search,
          title: "Search for a tenant, user, endpoint, event or delivery",
          detail:
            "Enter any ID (such as a request's webhook-id), part of a tenant name, email address or endpoint URL, or an event's idempotency key, ordering key or tag.",
        }}
      />
      {eventId && <EventSheet id={eventId} onClose={() => showEvent()} />}
    </Page>
  );
}
