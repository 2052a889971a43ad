import { RotateCw } from "lucide-react";
import { createdAtColumn, type Column } from "@/components/patterns/data-table";
import { StatusBadge } from "@/components/patterns/status-badge";
import { Time } from "@/components/patterns/time";
import { useCan } from "@/components/auth/session";
import { IconButton } from "@/components/ui/button";
import type { DeliveryResponse } from "@/lib/contract/schemas/delivery";
import { EndpointName, useEndpoints } from "@/components/endpoints/endpoint-names";
import { useReplay } from "./use-delivery";
import { causeLabel, WAITING_REASON_LABELS } from "./labels";

/** Shared by the delivery log and the dead letter list. */
export function useDeliveryColumns() {
  const endpoints = useEndpoints();
  const canReplay = useCan("replay");
  return {
    type: {
      title: "Event type",
      primary: true,
      cell: (row) => (
        <>
          <span className="font-medium">{row.event_type}</span>
          <span className="block truncate text-xs text-muted md:hidden">
            <Time value={row.created_at} relative /> ·{" "}
            <EndpointName endpoints={endpoints} id={row.endpoint_id} />
          </span>
        </>
      ),
    },
    endpoint: {
      title: "Endpoint",
      className: "text-muted max-md:hidden",
      cell: (row) => <EndpointName endpoints={endpoints} id={row.endpoint_id} />,
    },
    status: {
      title: "Status",
      className: "w-36 xl:w-64",
      cell: (row) => (
        <>
          <StatusBadge status={row.status} />
          <span className="ml-2 align-middle text-xs text-muted max-xl:hidden">{statusDetail(row)}</span>
        </>
      ),
    },
    attempts: {
      title: "Attempts",
      className: "w-20 text-right text-muted tabular-nums max-xl:hidden",
      cell: (row) => row.attempt_count,
    },
    time: createdAtColumn("Time", "w-40 text-right text-muted max-md:hidden"),
    replay: {
      title: "Actions",
      header: null,
      className: canReplay ? "w-14 text-clip max-sm:hidden" : "w-4 max-sm:hidden",
      cell: (row) =>
        canReplay && row.status === "dead_lettered" && !row.replayed_by && <ReplayButton delivery={row} />,
    },
  } satisfies Record<string, Column<DeliveryResponse>>;
}

function statusDetail({ waiting_for, cause, replayed_by, replay_of }: DeliveryResponse) {
  if (waiting_for) return WAITING_REASON_LABELS[waiting_for].short;
  if (replayed_by) return "Replayed";
  return cause ? causeLabel(cause) : replay_of && "Replay";
}

function ReplayButton({ delivery }: { delivery: DeliveryResponse }) {
  const endpoint = useEndpoints()?.find(({ id }) => id === delivery.endpoint_id);
  const { label, replay, isPending } = useReplay(delivery, endpoint);
  // Resuming an endpoint is too significant an action for an icon-only button.
  if (!endpoint || endpoint.status === "disabled") return null;
  return (
    <IconButton
      icon={RotateCw}
      label={`${label} this ${delivery.event_type}`}
      title={label}
      pending={isPending}
      onClick={replay}
      className="-my-1 align-middle"
    />
  );
}
