"use client";

import { LogIn, Pause, Pencil, Play, Trash2, Webhook } from "lucide-react";
import { useState } from "react";
import { Activity, deliveriesPath } from "@/components/stats/charts/activity";
import { HEALTH_COLUMNS } from "@/components/stats/charts/health-columns";
import { STATS_REFRESH_MS, useRange, useStats } from "@/components/stats/charts/use-stats";
import { TenantHealthBadge } from "@/components/stats/tenant-health-badge";
import { causeLabel } from "@/components/deliveries/labels";
import { DataTable, TitleCell, type Column } from "@/components/patterns/data-table";
import { Copyable } from "@/components/patterns/description-list";
import { FormDialog } from "@/components/patterns/form-dialog";
import { withoutScheme } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { Page } from "@/components/patterns/page";
import { statusName, StatusBadge } from "@/components/patterns/status-badge";
import { useAction } from "@/components/patterns/use-action";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useApi, useApiQuery, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { SectionHeading } from "@/components/ui/card";
import { Alert } from "@/components/ui/alert";
import { Menu, MenuItem } from "@/components/ui/menu";
import { Segmented } from "@/components/ui/segmented";
import type { EndpointHealth } from "@/lib/contract/schemas/stats";
import { DeleteTenantDialog } from "./delete-tenant-dialog";
import { RenameTenantDialog } from "./rename-tenant-dialog";
import { TenantLimitsCard, type Tenant } from "./tenant-limits";
import { TenantPlacementCard } from "./tenant-placement";
import { useOpenPortal } from "./use-open-portal";

const PARENT = { title: "Tenants", href: "/admin" };
const ENDPOINTS_SHOWN = 10;

const ENDPOINT_COLUMNS: Column<EndpointHealth & { id: string }>[] = [
  {
    title: "Endpoint",
    cell: ({ url, description, status, errors }) => (
      <TitleCell title={withoutScheme(url)}>
        {[status !== "active" && statusName(status), errors[0] && causeLabel(errors[0].cause), description]
          .filter(Boolean)
          .join(" · ")}
      </TitleCell>
    ),
  },
  ...HEALTH_COLUMNS,
];

export function TenantPage({ id }: { id: string }) {
  const query = useApiQuery(["tenants", id], (api) => api.tenants.get({ id }));
  if (query.data) return <TenantDetails tenant={query.data} />;
  return (
    <Page title={id} parent={PARENT}>
      <Loaded query={query} skeleton="h-160" />
    </Page>
  );
}

function TenantDetails({ tenant }: { tenant: Tenant }) {
  const { id, name, status } = tenant;
  const [api, portal, range] = [useApi(), useOpenPortal(), useRange()];
  const openPortal = (path: string) => portal.mutate({ tenant: id, path });
  const endpoints = usePagedList(
    ["stats", "endpoints", id],
    async (cursor, signal) => {
      const page = await api.stats.endpoints({ tenant: id, limit: ENDPOINTS_SHOWN, cursor }, { signal });
      return { ...page, data: page.data.map((row) => ({ ...row, id: row.endpoint_id })) };
    },
    { refreshMs: STATS_REFRESH_MS },
  );

  return (
    <Page
      parent={PARENT}
      title={
        <>
          {name} {status !== "active" && <StatusBadge status={status} />} <TenantHealthBadge tenant={id} />
        </>
      }
      description={<Copyable text={id} name="tenant ID" />}
      actions={
        <>
          {useCan("administer") && (
            <>
              <TenantMenu tenant={tenant} />
              <Suspension tenant={tenant} />
            </>
          )}
          <Button
            icon={LogIn}
            variant="primary"
            pending={portal.isPending}
            onClick={() => openPortal("/portal")}
          >
            Open portal
          </Button>
        </>
      }
    >
      {status === "suspended" && (
        <Alert tone="warning" title="This tenant is suspended">
          Events are stored, and will be delivered when the suspension ends.
        </Alert>
      )}
      <section className="space-y-3">
        <SectionHeading
          title="Endpoints"
          description="Last 24 hours, sorted by health, worst first. Clicking a row or a chart opens the tenant's portal, which is recorded in its audit log."
        />
        <DataTable
          label="Endpoints"
          columns={ENDPOINT_COLUMNS}
          list={endpoints}
          onOpen={(row) => openPortal(`/portal/endpoints/${row.id}`)}
          empty={{
            icon: Webhook,
            title: "No endpoints yet",
            detail: "The tenant can add endpoints in the portal, or you can open the portal and add them.",
          }}
        />
      </section>
      <section className="space-y-3">
        <SectionHeading title="Activity" actions={<Segmented {...range} />} />
        <Activity
          query={useStats({ tenant: id }, range.value)}
          onOpen={(filters) => openPortal(deliveriesPath(filters))}
        />
      </section>
      <TenantLimitsCard tenant={tenant} />
      <TenantPlacementCard tenant={tenant} />
    </Page>
  );
}

function TenantMenu({ tenant }: { tenant: Tenant }) {
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const close = () => setDialog(undefined);
  return (
    <>
      <Menu trigger="More actions">
        <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
          Rename
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
          Delete
        </MenuItem>
      </Menu>
      {dialog === "rename" && <RenameTenantDialog tenant={tenant} onClose={close} />}
      {dialog === "delete" && <DeleteTenantDialog tenant={tenant} onClose={close} />}
    </>
  );
}

function Suspension({ tenant: { id, name, status } }: { tenant: Tenant }) {
  const api = useApi();
  const [confirming, setConfirming] = useState(false);
  const resume = useAction(
    () => api.tenants.update({ id, status: "active" }),
    "Suspension ended. Pending deliveries are being sent.",
  );
  const isSuspended = status === "suspended";
  return (
    <>
      <Button
        icon={isSuspended ? Play : Pause}
        pending={resume.isPending}
        onClick={() => (isSuspended ? resume.mutate() : setConfirming(true))}
      >
        {isSuspended ? "End suspension" : "Suspend"}
      </Button>
      {confirming && (
        <FormDialog
          danger
          title={`Suspend ${name}?`}
          description="Deliveries to this tenant's endpoints will stop. Events are still stored, and will be delivered when you end the suspension."
          action="Suspend tenant"
          onSubmit={() => api.tenants.update({ id, status: "suspended" })}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}
