import { pluralize, formatCount } from "@/components/patterns/format";
import { statusName } from "@/components/patterns/status-badge";
import { reword } from "@/components/ui/error-text";
import type { HealthProblem } from "@/lib/contract/health";
import type { EndpointHealth } from "@/lib/contract/schemas/stats";
import { formatAge } from "./format";

const SUMMARIES: Record<HealthProblem, (health: EndpointHealth) => string> = {
  disabled: () => "The endpoint is disabled. Events are stored as dead letters until you resume it.",
  circuit_open: () => "The circuit breaker is open.",
  no_success: ({ failing_since }) =>
    failing_since ? `No delivery has succeeded for ${formatAge(failing_since)}.` : "Deliveries are failing.",
  retrying: () => "The last attempt failed.",
  old_backlog: ({ status }) =>
    status === "active" ? "Deliveries are delayed." : `The endpoint is ${statusName(status).toLowerCase()}.`,
  dead_letters: ({ dead_letters }) => `${pluralize(dead_letters, "dead letter")} to replay or dismiss.`,
};

/** Says why an endpoint is failing or degraded. Empty for any other. */
export function describeHealth(health: EndpointHealth): string {
  const { problem, last_failure, backlog, backlog_since } = health;
  if (!problem) return "";
  return [
    SUMMARIES[problem](health),
    last_failure?.error && reword(last_failure.error),
    backlog_since && `${formatCount(backlog)} pending (oldest ${formatAge(backlog_since)}).`,
  ]
    .filter(Boolean)
    .join(" ");
}
