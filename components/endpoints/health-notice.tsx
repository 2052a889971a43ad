import { describeHealth } from "@/components/stats/charts/describe-health";
import { useEndpointHealth } from "@/components/stats/charts/use-endpoint-health";
import { Button } from "@/components/ui/button";
import { Alert } from "@/components/ui/alert";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { endpointProblemOf, type EndpointProblem } from "./health";
import type { EndpointActions } from "./use-endpoint-actions";

const REMEDIES: Partial<Record<EndpointProblem["kind"], [string, (actions: EndpointActions) => void]>> = {
  disabled: ["Resume and replay", (actions) => actions.resumeAndReplay()],
  unverified: ["Verify again", (actions) => actions.verify()],
  paused: ["Resume", (actions) => actions.resume()],
  unsubscribed: ["Choose types", (actions) => actions.showTab("subscriptions")],
};

interface HealthNoticeProps {
  endpoint: EndpointResponse;
  /** Missing for a role that cannot act. */
  actions: EndpointActions | undefined;
  /** Why the endpoint could not be read again. */
  staleBecause: Error | null;
}

export function HealthNotice({ endpoint, actions, staleBecause }: HealthNoticeProps) {
  const trouble = endpointProblemOf(endpoint);
  if (staleBecause) {
    return (
      <Alert tone="warning" role="alert" title="This page may be out of date">
        {staleBecause.message}
      </Alert>
    );
  }
  if (!trouble) return <RecentFailures id={endpoint.id} />;
  const [words, remedy] = REMEDIES[trouble.kind] ?? [];
  const button = actions && remedy && (
    <Button variant="primary" pending={actions.busy} onClick={() => remedy(actions)}>
      {words}
    </Button>
  );
  return (
    <Alert tone={trouble.tone} title={trouble.title} actions={button}>
      {trouble.cause && <p>{trouble.cause}</p>}
      <p className="text-muted">{trouble.outlook}</p>
    </Alert>
  );
}

/** An endpoint whose last attempt succeeded may still be one that the Overview says needs attention. */
function RecentFailures({ id }: { id: string }) {
  const { data: health } = useEndpointHealth(id, "hour");
  if (!health?.errors[0] || (health.state !== "failing" && health.state !== "degraded")) return null;
  return (
    <Alert tone="warning" title="It takes events now, but some attempts have failed">
      {describeHealth(health)}
    </Alert>
  );
}
