import { uuidTime } from "@/lib/contract/ids";
import type { Notice, NoticeKind } from "@/lib/contract/schemas/notice";
import { autoDisableTime } from "@/lib/pipeline/delivery/breaker/endpoint-health";
import { formatUtc } from "@/lib/platform/mail/text";

type Detail = Notice["detail"];

function failing({ failing_since, http_status, error_type }: Detail): string {
  const cause = http_status ? `status ${http_status}` : error_type?.replaceAll("_", " ");
  return `No delivery has succeeded since ${formatUtc(failing_since!)}${cause ? ` (last error: ${cause})` : ""}.`;
}

const listed = (verb: string, addresses: string[] = []) =>
  addresses.length > 0 ? [`${verb} ${addresses.join(", ")}`] : [];

const MESSAGES: Record<NoticeKind, (detail: Detail, createdAt: number) => string> = {
  endpoint_failing: (detail) =>
    `${failing(detail)} The endpoint will be disabled after five days of failures.`,
  endpoint_last_warning: (detail, createdAt) =>
    `${failing(detail)} Unless a delivery succeeds, the endpoint will be disabled at ` +
    `${formatUtc(autoDisableTime(Date.parse(detail.failing_since!), createdAt))}.`,
  endpoint_disabled: (detail) =>
    `${detail.http_status === 410 ? "The receiver responded with 410 Gone." : failing(detail)} ` +
    "The endpoint's deliveries are now kept as dead letters. Fix the error, enable the endpoint, then replay these deliveries.",
  endpoint_recovered: () => "Deliveries are succeeding again. Pending deliveries will be sent automatically.",
  dead_letters: ({ count }) =>
    count === 1
      ? "1 delivery will not be retried. Fix the error, then replay this delivery."
      : `${count!.toLocaleString("en")} deliveries will not be retried. Fix the error, then replay these deliveries.`,
  poison_event: ({ http_status }) =>
    `The receiver repeatedly rejected one event with status ${http_status} while accepting other events. ` +
    "That event is now a dead letter, so that later events can be delivered.",
  secret_old: ({ secret_rotated_at }) =>
    `The signing secret has not been rotated since ${formatUtc(secret_rotated_at!)}. ` +
    "The secret still works. After you rotate it, webhooks are signed with both secrets for a while, so you can switch without downtime.",
  webhook_ips_changing: ({ added, removed, effective_at }) =>
    `From ${formatUtc(effective_at!)}, webhooks ` +
    `${[...listed("also come from", added), ...listed("no longer come from", removed)].join(", and ")}. ` +
    "If you filter webhooks by IP address, update your allowlist.",
};

export const noticeMessage = (id: string, kind: NoticeKind, detail: Detail) =>
  MESSAGES[kind](detail, uuidTime(id));
