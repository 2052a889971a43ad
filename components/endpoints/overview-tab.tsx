import { useQuery } from "@tanstack/react-query";
import { Inbox, Send } from "lucide-react";
import Link from "next/link";
import { EndpointActivity } from "@/components/stats/charts/endpoint-activity";
import { useDeliveryColumns } from "@/components/deliveries/columns";
import { DeliverySheet } from "@/components/deliveries/delivery-sheet";
import { DataTable } from "@/components/patterns/data-table";
import { EmptyState } from "@/components/patterns/empty-state";
import { Copyable, DescriptionList } from "@/components/patterns/description-list";
import { pluralize } from "@/components/patterns/format";
import { LIVE_REFRESH_MS, useLiveList } from "@/components/patterns/live-list";
import { Time } from "@/components/patterns/time";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useApi } from "@/components/auth/session";
import { Button, buttonClass } from "@/components/ui/button";
import { Card, SectionHeading } from "@/components/ui/card";
import { Alert } from "@/components/ui/alert";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { HowToPull } from "./how-to-pull";
import { subscribedTypes } from "./subscribed-types";
import type { EndpointActions } from "./use-endpoint-actions";

const RECENT_DELIVERIES = 10;

interface OverviewProps {
  endpoint: EndpointResponse;
  actions: EndpointActions | undefined;
}

export function OverviewTab({ endpoint, actions }: OverviewProps) {
  const { batch, compaction } = endpoint.config;
  return (
    <>
      <DeadLetters endpoint={endpoint} actions={actions} />
      <Card>
        <DescriptionList
          facts={{
            URL: endpoint.url && <Copyable text={endpoint.url} name="the URL" />,
            "Last pulled":
              endpoint.kind === "pull" &&
              (endpoint.last_pulled_at ? <Time value={endpoint.last_pulled_at} relative /> : "Never"),
            Batches:
              endpoint.kind === "push" && batch && `Up to ${pluralize(batch.max_events, "event")} a request`,
            Compaction: compaction && "Only the newest of each key and type",
            Events: subscribedTypes(endpoint),
            Id: <Copyable text={endpoint.id} name="the endpoint's id" />,
            Added: <Time value={endpoint.created_at} />,
            "Last 24 hours": (
              <div className="inline-block w-44 max-w-full align-middle">
                <EndpointActivity endpointId={endpoint.id} />
              </div>
            ),
          }}
        />
      </Card>
      {endpoint.kind === "pull" && <HowToPull endpoint={endpoint} />}
      <RecentDeliveries endpoint={endpoint} actions={actions} />
    </>
  );
}

/** Those that a fix leaves behind, since nothing sends a dead letter by itself. */
function DeadLetters({ endpoint: { id, status }, actions }: OverviewProps) {
  const api = useApi();
  const filter = { endpoint_id: id, status: "dead_lettered", replayed: false, limit: 1 } as const;
  const { data: page } = useQuery({
    queryKey: ["deliveries", filter],
    queryFn: () => api.deliveries.list(filter),
    refetchInterval: LIVE_REFRESH_MS,
  });
  if (!page?.data.length || status === "disabled") return null;
  const buttons = (
    <>
      <Link href={`/portal/dead-letters?endpoint_id=${id}`} className={buttonClass("secondary")}>
        See why
      </Link>
      {actions && (
        <Button variant="secondary" onClick={actions.replay}>
          Replay them…
        </Button>
      )}
    </>
  );
  return (
    <Alert tone="neutral" icon={Inbox} title="Some events never arrived" actions={buttons}>
      They are kept as dead letters until you replay them.
    </Alert>
  );
}

function RecentDeliveries({ endpoint: { id, kind }, actions }: OverviewProps) {
  const api = useApi();
  const [{ open }, change] = useUrlState(["open"]);
  const show = (id?: string) => change({ open: id });
  const { list, hoverProps } = useLiveList(
    ["deliveries", "recent", id],
    async (_cursor, signal) => {
      const { data } = await api.deliveries.list({ endpoint_id: id, limit: RECENT_DELIVERIES }, { signal });
      return { data };
    },
    Boolean(open),
  );
  const { type, status, attempts, time, replay } = useDeliveryColumns();
  const all = (
    <Link href={`/portal/deliveries?endpoint_id=${id}`} className={buttonClass("ghost")}>
      View all
    </Link>
  );
  const empty = (
    <EmptyState
      icon={Send}
      title="No deliveries yet"
      detail={`The next matching event appears here. Until then, your receiver can be given the secret${kind === "push" ? " and tried with a test" : ""}.`}
    >
      {actions && (
        <>
          <Button variant="secondary" onClick={() => actions.showTab("signing")}>
            Get the secret
          </Button>
          {kind === "push" && (
            <Button variant="primary" onClick={actions.test}>
              Try a test event
            </Button>
          )}
        </>
      )}
    </EmptyState>
  );
  return (
    <section className="space-y-3 pt-2">
      <SectionHeading title="Recent deliveries" actions={all} />
      <div {...hoverProps}>
        <DataTable
          label="Recent deliveries"
          list={list}
          columns={[type, status, attempts, time, replay]}
          onOpen={({ id }) => show(id)}
          openId={open}
          empty={empty}
        />
      </div>
      {open && <DeliverySheet id={open} list={list} show={show} />}
    </section>
  );
}
