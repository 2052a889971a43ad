import { RotateCw } from "lucide-react";
import { createdAtColumn, type Column } from "@/components/patterns/data-table";
import { withoutScheme } from "@/components/patterns/format";
import { StatusBadge } from "@/components/patterns/status-badge";
import { Time } from "@/components/patterns/time";
import { useCan } from "@/components/auth/session";
import { IconButton } from "@/components/ui/button";
import type { DeliveryResponse } from "@/lib/contract/schemas/delivery";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { EndpointName, useEndpoints } from "@/components/endpoints/endpoint-names";
import { sentTo } from "./delivery-method";
import { isDismissable, useReplay } from "./use-delivery";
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
            <Time value={row.created_at} relative /> · <Destination endpoints={endpoints} delivery={row} />
          </span>
        </>
      ),
    },
    endpoint: {
      title: "Endpoint",
      className: "text-muted max-md:hidden",
      cell: (row) => <Destination endpoints={endpoints} delivery={row} />,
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
      cell: (row) => canReplay && isDismissable(row) && <ReplayButton delivery={row} />,
    },
  } satisfies Record<string, Column<DeliveryResponse>>;
}

function statusDetail({ waiting_for, cause, replayed_by, replay_of, dismissed_at }: DeliveryResponse) {
  if (waiting_for) return WAITING_REASON_LABELS[waiting_for].short;
  if (replayed_by) return "Replayed";
  if (dismissed_at) return "Dismissed";
  return cause ? causeLabel(cause) : replay_of && "Replay";
}

/** Where the delivery went. Until it has ended, where it will go next. */
function Destination({
  delivery,
  endpoints,
}: {
  delivery: DeliveryResponse;
  endpoints?: EndpointResponse[];
}) {
  const url = delivery.status !== "pending" && sentTo(delivery);
  if (!url) return <EndpointName endpoints={endpoints} id={delivery.endpoint_id} />;
  const description = endpoints?.find(({ id }) => id === delivery.endpoint_id)?.description;
  return <span title={[url, description].filter(Boolean).join(" · ")}>{withoutScheme(url)}</span>;
}

function ReplayButton({ delivery }: { delivery: DeliveryResponse }) {
  const endpoint = useEndpoints()?.find(({ id }) => id === delivery.endpoint_id);
  const replay = useReplay(delivery);
  // A disabled endpoint must be resumed first, which the delivery's sheet offers.
  if (!endpoint || endpoint.status === "disabled") return null;
  return (
    <IconButton
      icon={RotateCw}
      label={`Replay this ${delivery.event_type}`}
      title="Replay"
      pending={replay.isPending}
      onClick={() => replay.mutate()}
      className="-my-1 align-middle"
    />
  );
}
