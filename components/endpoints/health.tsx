import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { StateBadge } from "@/components/stats/charts/health-columns";
import { StatusBadge } from "@/components/patterns/status-badge";
import { Time } from "@/components/patterns/time";
import { Badge, type Tone } from "@/components/ui/badge";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";

export interface EndpointProblem {
  kind: "disabled" | "unverified" | "paused" | "held" | "failing" | "unsubscribed";
  tone: Tone;
  title: string;
  cause?: string | null | undefined;
  /** What happens to its deliveries meanwhile. */
  outlook: ReactNode;
}

/** What keeps events from arriving. Of several things, the one to deal with first. */
export function endpointProblemOf(endpoint: EndpointResponse): EndpointProblem | undefined {
  const { status, status_reason, failing_since, held_until, circuit_open_until, last_failure } = endpoint;
  if (status === "disabled") {
    const outlook = "Its events are kept as dead letters. Fix the receiver, then resume and replay them.";
    return {
      kind: "disabled",
      tone: "danger",
      title: "This endpoint is disabled",
      cause: status_reason,
      outlook,
    };
  }
  if (status === "pending_verification") {
    const outlook = "Deliveries wait until the check passes.";
    return {
      kind: "unverified",
      tone: "warning",
      title: "The URL is not verified",
      cause: status_reason,
      outlook,
    };
  }
  if (status === "paused") {
    const outlook = "Deliveries wait, and spend no retries, until it is resumed.";
    return { kind: "paused", tone: "neutral", title: "This endpoint is paused", outlook };
  }
  const cause = last_failure?.error;
  if (held_until) {
    const outlook = (
      <>
        As its Retry-After header asks, sending goes on <Time value={held_until} relative />.
      </>
    );
    return { kind: "held", tone: "warning", title: "The receiver asked for a break", cause, outlook };
  }
  if (failing_since) {
    const outlook = (
      <>
        The failures began <Time value={failing_since} relative />.{" "}
        {circuit_open_until ? (
          <CircuitOpen until={circuit_open_until} />
        ) : (
          "This clears with the next success."
        )}
      </>
    );
    return { kind: "failing", tone: "danger", title: "Deliveries are failing", cause, outlook };
  }
  if (endpoint.event_types.length + endpoint.filtered_event_types.length === 0) {
    const outlook = "It gets no events until it subscribes to some.";
    return { kind: "unsubscribed", tone: "neutral", title: "No event types are chosen", outlook };
  }
  return undefined;
}

function CircuitOpen({ until }: { until: string }) {
  return (
    <>
      To spare the receiver, the rest wait while one is tried{" "}
      {Date.parse(until) > Date.now() ? <Time value={until} relative /> : "now and then"}. When that or a test
      succeeds, they all follow.
    </>
  );
}

export function HealthBadge({ endpoint }: { endpoint: EndpointResponse }) {
  const kind = endpointProblemOf(endpoint)?.kind;
  if (kind === "failing") return <StateBadge state="failing" />;
  if (kind !== "held") return <StatusBadge status={endpoint.status} />;
  return (
    <Badge tone="warning">
      <Hourglass strokeWidth={2.5} />
      Backing off
    </Badge>
  );
}
