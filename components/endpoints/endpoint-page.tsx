"use client";

import { FlaskConical, Pause, Play, RotateCw, ShieldCheck, Trash2 } from "lucide-react";
import { withoutScheme } from "@/components/patterns/format";
import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { Loaded } from "@/components/patterns/loaded";
import { Page } from "@/components/patterns/page";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApiQuery, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { Menu, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { Tabs } from "@/components/ui/tabs";
import { EditScope } from "@/components/ui/unsaved-changes";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { endpointKey } from "./edit-form";
import { HealthBadge } from "./health";
import { HealthNotice } from "./health-notice";
import { OverviewTab } from "./overview-tab";
import { SettingsTab } from "./settings/settings-tab";
import { SigningTab } from "./signing/signing-tab";
import { SubscriptionsTab } from "@/components/subscriptions/subscriptions-tab";
import { useEndpointActions, type EndpointActions, type EndpointTab } from "./use-endpoint-actions";

const NO_SCOPES: string[] = [];
const PARENT = { title: "Endpoints", href: "/portal/endpoints" };
const TABS: Record<EndpointTab, string> = {
  overview: "Overview",
  subscriptions: "Subscriptions",
  signing: "Signing",
  settings: "Settings",
};

export function EndpointPage({ id }: { id: string }) {
  const query = useApiQuery(endpointKey(id), (api, { signal }) => api.endpoints.get({ id }, { signal }), {
    refetchInterval: ({ state }) => state.data !== undefined && LIVE_REFRESH_MS,
  });
  if (query.data) return <Endpoint key={id} endpoint={query.data} />;
  return (
    <Page title="Endpoint" parent={PARENT}>
      <Loaded query={query} skeleton="h-96" />
    </Page>
  );
}

function Endpoint({ endpoint }: { endpoint: EndpointResponse }) {
  const [url, change] = useUrlState(["tab"]);
  const tab = (Object.keys(TABS) as EndpointTab[]).find((known) => known === url.tab) ?? "overview";
  const showTab = (tab: EndpointTab) => change({ tab: tab === "overview" ? undefined : tab });
  const { actions, dialog } = useEndpointActions(endpoint, showTab);
  const allowed = useCan("manage_endpoints") ? actions : undefined;
  const title = (
    <>
      <span className="line-clamp-2">{withoutScheme(endpoint.url)}</span> <HealthBadge endpoint={endpoint} />
    </>
  );
  return (
    <Page
      title={title}
      description={endpoint.description}
      parent={PARENT}
      actions={allowed && <Buttons endpoint={endpoint} actions={allowed} />}
    >
      <HealthNotice endpoint={endpoint} actions={allowed} />
      <Tabs label="Endpoint" tabs={TABS} value={tab} onChange={showTab}>
        {tab === "overview" && <OverviewTab endpoint={endpoint} actions={allowed} />}
        {tab === "signing" && <SigningTab endpoint={endpoint} />}
        {/* These tabs stay mounted, so that switching tabs keeps unsaved edits and need not ask. */}
        <EditScope value={NO_SCOPES}>
          <div hidden={tab !== "subscriptions"}>
            <SubscriptionsTab endpoint={endpoint} />
          </div>
          <div hidden={tab !== "settings"}>
            <SettingsTab endpoint={endpoint} />
          </div>
        </EditScope>
      </Tabs>
      {dialog}
    </Page>
  );
}

function Buttons({ endpoint, actions }: { endpoint: EndpointResponse; actions: EndpointActions }) {
  const stopped = endpoint.paused || endpoint.status === "disabled";
  return (
    <>
      {endpoint.url && (
        <Button icon={FlaskConical} onClick={actions.test}>
          Send test
        </Button>
      )}
      <Menu trigger="More actions">
        <MenuItem icon={stopped ? Play : Pause} onSelect={stopped ? actions.resume : actions.pause}>
          {stopped ? "Resume" : "Pause"}
        </MenuItem>
        <MenuItem icon={RotateCw} onSelect={actions.replay}>
          Bulk replay…
        </MenuItem>
        {endpoint.url && endpoint.verify_url && (
          <MenuItem icon={ShieldCheck} onSelect={actions.verify}>
            Verify URL
          </MenuItem>
        )}
        <MenuSeparator />
        <MenuItem danger icon={Trash2} onSelect={actions.delete}>
          Delete…
        </MenuItem>
      </Menu>
    </>
  );
}
