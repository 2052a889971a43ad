"use client";

import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import Link from "next/link";
import { createdAtColumn, DataTable, TitleCell, type Column } from "@/components/patterns/data-table";
import { Page } from "@/components/patterns/page";
import { useDebounced } from "@/components/patterns/use-debounced";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { linkClass } from "@/components/ui/button";
import { SearchInput } from "@/components/ui/search-input";
import type { SearchResult } from "@/lib/contract/schemas/system";
import { tenantPath, useOpenPortal } from "@/components/tenants/use-open-portal";

const endpointPath = ({ endpoint_id }: SearchResult) => `/portal/endpoints/${endpoint_id}`;

/** `portalPath` is where a tenant's portal shows it. */
const KINDS: Record<SearchResult["type"], { name: string; portalPath?(result: SearchResult): string }> = {
  tenant: { name: "Tenant" },
  endpoint: { name: "Endpoint", portalPath: endpointPath },
  subscription: { name: "Subscription", portalPath: endpointPath },
  event: { name: "Event", portalPath: ({ id }) => `/portal/events?open=${id}` },
  delivery: { name: "Delivery", portalPath: ({ id }) => `/portal/deliveries?open=${id}` },
  replay: { name: "Replay", portalPath: () => "/portal/dead-letters" },
  broadcast: { name: "Broadcast" },
  api_key: { name: "API key" },
};

const COLUMNS: Column<SearchResult>[] = [
  { title: "Type", className: "w-28", cell: ({ type }) => <Badge>{KINDS[type].name}</Badge> },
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
  createdAtColumn("Created", "w-40 text-right text-muted max-md:hidden"),
];

export function SearchPage() {
  const [api, router, portal] = [useApi(), useRouter(), useOpenPortal()];
  const [params, change, clear] = useUrlState(["q"]);
  const q = useDebounced(params.q?.trim());
  const list = usePagedList<SearchResult>(["search", q], async (_cursor, signal) =>
    q ? api.stats.search({ q }, { signal }) : { data: [] },
  );

  function open(result: SearchResult) {
    const { tenant, type } = result;
    const path = KINDS[type].portalPath?.(result);
    if (tenant && path) portal.mutate({ tenant, path });
    else router.push(tenant ? tenantPath(tenant) : type === "api_key" ? "/admin/access" : "/admin/system");
  }

  return (
    <Page
      title="Search"
      description="Search across all tenants. Results open in the tenant's portal, which is recorded in the tenant's audit log."
    >
      <SearchInput label="ID, name, URL, key or tag" value={params.q ?? ""} onChange={(q) => change({ q })} />
      <DataTable
        label="Results"
        columns={COLUMNS}
        list={list}
        onOpen={open}
        onClearFilters={Boolean(q) && clear}
        empty={{
          icon: Search,
          title: "Search for a tenant, endpoint, event or delivery",
          detail:
            "Enter any ID (such as a request's webhook-id), part of a tenant name or endpoint URL, or an event's idempotency key, ordering key or tag.",
        }}
      />
    </Page>
  );
}
