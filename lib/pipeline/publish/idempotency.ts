import { invalidField } from "@/lib/contract/errors";
import { firstUuidAt } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";

/** The idempotency key of an event with a lower id has expired. */
export const idempotencyCutoffId = (now: number) => firstUuidAt(now - LIMITS.idempotencyHours * 3_600_000);

export const idempotencyConflict = (fieldPrefix: string) =>
  invalidField(
    `${fieldPrefix}idempotency_key`,
    "This idempotency key already belongs to an event with a different type or data. Use a unique key for each event.",
    "idempotency_conflict",
  );
