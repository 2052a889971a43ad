import { uuidTime } from "@/lib/contract/ids";
import type { Notice, NoticeKind } from "@/lib/contract/schemas/notice";
import { autoDisableTime } from "@/lib/pipeline/delivery/breaker/endpoint-health";

type Detail = Notice["detail"];

/** A reader's time zone is not known. */
export const formatUtc = (time: string | number) =>
  `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

function failing({ failing_since, http_status, error_type }: Detail): string {
  const cause = http_status ? `status ${http_status}` : error_type?.replaceAll("_", " ");
  return `No delivery has succeeded since ${formatUtc(failing_since!)}${cause ? ` (last error: ${cause})` : ""}.`;
}

const listed = (verb: string, addresses: string[] = []) =>
  addresses.length > 0 ? [`${verb} ${addresses.join(", ")}`] : [];

const MESSAGES: Record<NoticeKind, (detail: Detail, createdAt: number) => string> = {
  endpoint_failing: (detail) => `${failing(detail)} An endpoint that fails for five days is disabled.`,
  endpoint_last_warning: (detail, createdAt) =>
    `${failing(detail)} Unless a delivery succeeds, the endpoint is disabled at ` +
    `${formatUtc(autoDisableTime(Date.parse(detail.failing_since!), createdAt))}.`,
  endpoint_disabled: (detail) =>
    `${detail.http_status === 410 ? "The receiver answered 410 Gone." : failing(detail)} ` +
    "Its deliveries are now kept as dead letters. Enable the endpoint once it works, and replay them.",
  endpoint_recovered: () => "Deliveries succeed again. Those that are still pending follow by themselves.",
  dead_letters: ({ count }) =>
    count === 1
      ? "1 delivery will not be tried again. Replay it once the cause is mended."
      : `${count!.toLocaleString("en")} deliveries will not be tried again. Replay them once the cause is mended.`,
  poison_event: ({ http_status }) =>
    `The receiver kept refusing one event with status ${http_status} while it took others. ` +
    "That event is now a dead letter, so that those behind it can go.",
  secret_old: ({ secret_rotated_at }) =>
    `The signing secret dates from ${formatUtc(secret_rotated_at!)}. ` +
    "It goes on working. After a rotation both secrets sign for a while, so that you can switch without a gap.",
  webhook_ips_changing: ({ added, removed, effective_at }) =>
    `From ${formatUtc(effective_at!)}, webhooks ` +
    `${[...listed("also come from", added), ...listed("no longer come from", removed)].join(", and ")}. ` +
    "If you allow them by address, update your list.",
};

export const noticeMessage = (id: string, kind: NoticeKind, detail: Detail) =>
  MESSAGES[kind](detail, uuidTime(id));
