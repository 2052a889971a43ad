import { CircleHelp } from "lucide-react";
import { StatusBadge } from "@/components/patterns/status-badge";
import { Badge } from "@/components/ui/badge";
import type { HealthState } from "@/lib/contract/health";
import { useStaleData } from "@/components/patterns/stale-data";

const REASSURING = ["healthy", "idle", "active"];

/** A badge that stops saying that all is well when its data cannot be refreshed. */
export function CurrentStatus({ status }: { status: HealthState | "active" | "silent" }) {
  const isCurrent = !useStaleData();
  if (!isCurrent && REASSURING.includes(status)) return <Badge icon={CircleHelp}>Unknown</Badge>;
  return <StatusBadge status={status} />;
}
