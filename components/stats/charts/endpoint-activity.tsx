import { Skeleton } from "@/components/ui/skeleton";
import { formatShare } from "./format";
import { Sparkline } from "./sparkline";
import { useEndpointActivity } from "./use-endpoint-health";

/** Fills its container's width. */
export function EndpointActivity({ endpointId }: { endpointId: string }) {
  const { data: health, isPending } = useEndpointActivity(endpointId);
  if (isPending) return <Skeleton className="h-6" />;
  if (!health || health.success_rate === null) {
    return <span className="text-xs text-muted">{health ? "No attempts" : "Not available"}</span>;
  }
  return (
    <span className="flex items-center gap-2.5">
      <Sparkline {...health} />
      <span className="w-12 shrink-0 text-right text-xs text-muted tabular-nums">
        {formatShare(health.success_rate)}
        <span className="sr-only"> succeeded</span>
      </span>
    </span>
  );
}
