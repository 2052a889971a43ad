import { causeLabel } from "@/components/deliveries/labels";
import { pluralize, formatCount } from "@/components/patterns/format";
import type { EndpointHealth } from "@/lib/contract/schemas/stats";
import { formatAge } from "./format";

/** Summarizes an endpoint's last hour. */
export function describeHealth({
  status,
  attempts,
  errors,
  failing_since,
  backlog,
  backlog_since,
}: EndpointHealth): string {
  if (status === "disabled") return "Events are stored as dead letters until you resume the endpoint.";
  const all = pluralize(attempts.failed + attempts.succeeded, "attempt");
  return [
    errors[0]
      ? `${causeLabel(errors[0].cause)}: ${formatCount(attempts.failed)} of ${all} failed in the last hour.`
      : failing_since && `No successful delivery for ${formatAge(failing_since)}.`,
    backlog_since && `${formatCount(backlog)} pending (oldest ${formatAge(backlog_since)}).`,
  ]
    .filter(Boolean)
    .join(" ");
}
