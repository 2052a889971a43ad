import { z } from "zod";
import type { DeliveryResponse } from "@/lib/contract/schemas/delivery";

export const STATUS = { success: 0, pending: 1, fail: 2, sending: 3, canceled: 4 } as const;

type StatusText = keyof typeof STATUS;

export const statusParameter = z.coerce
  .number<number>()
  .pipe(z.literal(Object.values(STATUS)))
  .optional();

export const statusFields = (statusText: StatusText) => ({ status: STATUS[statusText], statusText });

/** Clients that do not ask for `expanded` statuses cannot read "canceled". */
export function svixStatusOf(
  { status, attempt_count, next_attempt_at }: DeliveryResponse,
  expanded: boolean,
) {
  const texts = {
    delivered: "success",
    pending: attempt_count === 0 ? "pending" : "sending",
    dead_lettered: "fail",
    cancelled: expanded ? "canceled" : "fail",
  } as const;
  return { ...statusFields(texts[status]), nextAttempt: next_attempt_at };
}

/** The inverse of `svixStatusOf`. */
export function deliveryFilterForStatus(status: number | undefined, expanded: boolean) {
  const of = (...statuses: DeliveryResponse["status"][]) => ({ statuses });
  switch (status) {
    case STATUS.success:
      return of("delivered");
    case STATUS.pending:
    case STATUS.sending:
      return { ...of("pending"), attempted: status === STATUS.sending };
    case STATUS.fail:
      return expanded ? of("dead_lettered") : of("dead_lettered", "cancelled");
    case STATUS.canceled:
      return of("cancelled");
    default:
      return {};
  }
}
