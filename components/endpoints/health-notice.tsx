import { describeHealth } from "@/components/stats/charts/describe-health";
import { useEndpointHealth } from "@/components/stats/charts/use-endpoint-health";
import { Button } from "@/components/ui/button";
import { Alert } from "@/components/ui/alert";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { EndpointHealth } from "@/lib/contract/schemas/stats";
import { endpointProblemOf, type EndpointProblem } from "./health";
import type { EndpointActions } from "./use-endpoint-actions";

const FIXES: Partial<Record<EndpointProblem["kind"], [string, (actions: EndpointActions) => void]>> = {
  disabled: ["Resume and replay", (actions) => actions.resumeAndReplay()],
  unverified: ["Verify again", (actions) => actions.verify()],
  paused: ["Resume", (actions) => actions.resume()],
  unsubscribed: ["Select event types", (actions) => actions.showTab("subscriptions")],
};

interface HealthNoticeProps {
  endpoint: EndpointResponse;
  /** Undefined for a read-only role. */
  actions: EndpointActions | undefined;
}

export function HealthNotice({ endpoint, actions }: HealthNoticeProps) {
  const health = useEndpointHealth(endpoint);
  const problem = endpointProblemOf(endpoint, health);
  if (!problem) return health && <DegradedNotice health={health} />;
  const [label, fix] = FIXES[problem.kind] ?? [];
  const button = actions && fix && (
    <Button variant="primary" pending={actions.busy} onClick={() => fix(actions)}>
      {label}
    </Button>
  );
  return (
    <Alert tone={problem.tone} title={problem.title} actions={button}>
      {problem.cause && <p>{problem.cause}</p>}
      <p className="text-muted">{problem.impact}</p>
    </Alert>
  );
}

function DegradedNotice({ health }: { health: EndpointHealth }) {
  // The Overview tab has its own notice about dead letters.
  if (health.state !== "degraded" || health.problem === "dead_letters") return null;
  return (
    <Alert tone="warning" title="Some deliveries are waiting">
      {describeHealth(health)}
    </Alert>
  );
}
