import { ChevronRight, Minus } from "lucide-react";
import Link from "next/link";
import { withoutScheme } from "@/components/patterns/format";
import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { Loaded } from "@/components/patterns/loaded";
import { StatusBadge } from "@/components/patterns/status-badge";
import { useApiQuery } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { Alert } from "@/components/ui/alert";
import type { NoMatchReason } from "@/lib/contract/schemas/event";

const BACKFILL = "Use a bulk replay to backfill missed events.";

/** The API's messages name routes and fields, which mean little to a portal user. */
const NO_MATCH_LABELS: Record<NoMatchReason, string> = {
  not_subscribed: "The endpoint does not subscribe to this event type.",
  filtered_out: "The event does not match the endpoint's filter.",
  filter_limit_exceeded: "The event is too large for the endpoint's filter to check.",
  other_version: "The endpoint is pinned to a different version of this event type.",
  created_later: `The endpoint was created after the event. ${BACKFILL}`,
  subscribed_later: `The endpoint subscribes to this event now, but did not when it was published. ${BACKFILL}`,
  payload_erased: "The endpoint's filter cannot be evaluated because the payload was erased.",
  internal_type: "Events of this type are never sent to endpoints.",
};

/** Which endpoints an event went to, and why not to the others. */
export function Routing({ eventId }: { eventId: string }) {
  const query = useApiQuery(
    ["events", eventId, "routing"],
    async (api) => (await api.events.routing({ id: eventId })).data,
    {
      refetchInterval: ({ state }) =>
        Boolean(state.data?.some(({ delivery }) => delivery?.status === "pending")) && LIVE_REFRESH_MS,
    },
  );
  return (
    <Loaded query={query} skeleton="h-24">
      {(routes) =>
        routes.length === 0 ? (
          <Alert tone="neutral">This event was not sent because you have no endpoints.</Alert>
        ) : (
          <section className="space-y-2">
            <h3 className="font-semibold tracking-tight">
              Matched {routes.filter(({ matched }) => matched).length} of {routes.length}{" "}
              {routes.length === 1 ? "endpoint" : "endpoints"}
            </h3>
            <ul className="divide-y overflow-hidden rounded-lg border text-compact">
              {routes
                .toSorted((a, b) => Number(b.matched) - Number(a.matched))
                .map(({ endpoint_id, url, delivery, reason }) => (
                  <li key={endpoint_id}>
                    <Link
                      href={
                        delivery
                          ? `/portal/deliveries?event_id=${eventId}&open=${delivery.id}`
                          : `/portal/endpoints/${endpoint_id}`
                      }
                      prefetch={false}
                      className="flex items-center gap-3 px-3 py-2.5 -outline-offset-2 hover:bg-surface"
                    >
                      <span className="min-w-0 flex-1">
                        <span className="block truncate font-medium">{withoutScheme(url)}</span>
                        {reason && <span className="text-muted">{NO_MATCH_LABELS[reason]}</span>}
                      </span>
                      {delivery ? (
                        <StatusBadge status={delivery.status} />
                      ) : (
                        <Badge icon={Minus}>Not sent</Badge>
                      )}
                      <ChevronRight className="size-4 shrink-0 text-muted" />
                    </Link>
                  </li>
                ))}
            </ul>
            {routes.some(({ delivery }) => !delivery) && (
              <p className="text-compact text-muted">
                The reasons for not sending are based on today’s subscriptions and filters, which may have
                changed since the event was published.
              </p>
            )}
          </section>
        )
      }
    </Loaded>
  );
}
