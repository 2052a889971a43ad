import {
  Ban,
  Check,
  Clock,
  Moon,
  Pause,
  ShieldQuestion,
  TriangleAlert,
  X,
  type LucideIcon,
} from "lucide-react";
import { Badge, type Tone } from "@/components/ui/badge";

const STATUSES = {
  pending: ["Pending", "warning", Clock],
  delivered: ["Delivered", "success", Check],
  dead_lettered: ["Dead-lettered", "danger", X],
  cancelled: ["Cancelled", "neutral", Ban],
  active: ["Active", "success", Check],
  running: ["Running", "success", Check],
  paused: ["Paused", "neutral", Pause],
  pending_verification: ["Unverified", "warning", ShieldQuestion],
  disabled: ["Disabled", "danger", Ban],
  suspended: ["Suspended", "danger", Pause],
  silent: ["Unresponsive", "danger", X],
  failing: ["Failing", "danger", X],
  degraded: ["Degraded", "warning", TriangleAlert],
  healthy: ["Healthy", "success", Check],
  idle: ["Idle", "neutral", Moon],
} satisfies Record<string, [string, Tone, LucideIcon]>;

type Status = keyof typeof STATUSES;

export const statusName = (status: Status) => STATUSES[status][0];

/** The status or health of a delivery, an endpoint, a tenant, a source or a worker. */
export function StatusBadge({ status }: { status: Status }) {
  const [name, tone, Icon] = STATUSES[status];
  return (
    <Badge tone={tone} icon={Icon}>
      {name}
    </Badge>
  );
}
