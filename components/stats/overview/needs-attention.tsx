import { clsx } from "clsx";
import { ChevronRight, Inbox } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { describeHealth } from "@/components/stats/charts/describe-health";
import { useStatsQuery } from "@/components/stats/charts/use-stats";
import { useStaleData } from "@/components/patterns/stale-data";
import { causeLabel } from "@/components/deliveries/labels";
import { pluralize, withoutScheme } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { StatusBadge } from "@/components/patterns/status-badge";
import { useMe } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { CARD } from "@/components/ui/card";
import { Alert } from "@/components/ui/alert";

const MAX_VISIBLE = 4;

export function NeedsAttention() {
  const { tenant } = useMe();
  const isCurrent = !useStaleData();
  const query = useStatsQuery(["attention"], async (api, { signal }) => {
    const [health, causes, { status }] = await Promise.all([
      api.stats.endpoints({ limit: MAX_VISIBLE }, { signal }),
      api.deadLetters.causes({}, { signal }),
      api.tenants.get({ id: tenant!.id }, { signal }),
    ]);
    return { health, causes, status };
  });

  return (
    <Loaded query={query} skeleton="h-12">
      {({ health: { data, states }, causes, status }) => {
        const unhealthy = data.filter(({ problem }) => problem);
        const unlisted = states.failing + states.degraded - unhealthy.length;
        const deadLetters = causes.data.reduce((sum, { count }) => sum + count, 0);
        if (status === "suspended") {
          return (
            <Alert tone="warning" title="This account is suspended">
              Events are stored, and will be delivered when the suspension ends.
            </Alert>
          );
        }
        if (unhealthy.length === 0 && deadLetters === 0) {
          return isCurrent ? (
            <Alert tone="success" title="Nothing needs attention" />
          ) : (
            <Alert tone="neutral" title="The current health is unknown" />
          );
        }
        return (
          <section aria-labelledby="attention" className={clsx(CARD, "overflow-clip")}>
            <h2 id="attention" className="bg-surface px-4 py-2.5 font-semibold tracking-tight sm:px-5">
              Needs attention
            </h2>
            <ul>
              {unhealthy.map((endpoint) => (
                <Item
                  key={endpoint.endpoint_id}
                  href={`/portal/endpoints/${endpoint.endpoint_id}`}
                  badge={<StatusBadge status={endpoint.state} />}
                  title={withoutScheme(endpoint.url)}
                  detail={describeHealth(endpoint)}
                />
              ))}
              {unlisted > 0 && (
                <Item href="/portal/endpoints" title={`And ${pluralize(unlisted, "more endpoint")}`} />
              )}
              {deadLetters > 0 && (
                <Item
                  href="/portal/dead-letters"
                  badge={<Badge icon={Inbox}>To replay</Badge>}
                  title={`${causes.complete ? "" : "Over "}${pluralize(deadLetters, "dead letter")}`}
                  detail={`Most common cause: ${causeLabel(causes.data[0]!.cause)}.`}
                />
              )}
            </ul>
          </section>
        );
      }}
    </Loaded>
  );
}

function Item({
  href,
  badge,
  title,
  detail,
}: {
  href: string;
  badge?: ReactNode;
  title: string;
  detail?: string;
}) {
  return (
    <li className="border-t">
      <Link
        href={href}
        className="flex items-center gap-3 px-4 py-2.5 text-compact -outline-offset-2 hover:bg-surface sm:px-5"
      >
        <span className="flex min-w-0 flex-1 gap-x-3 gap-y-1 max-sm:flex-col sm:items-center">
          <span className="shrink-0 sm:w-22">{badge}</span>
          <span className="min-w-0">
            <span className="block truncate font-medium">{title}</span>
            <span className="block text-muted">{detail}</span>
          </span>
        </span>
        <ChevronRight className="size-4 shrink-0 text-muted" />
      </Link>
    </li>
  );
}
