import { invalidField } from "@/lib/contract/errors";
import { firstUuidAt } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";

/** The idempotency key of an event with a lower id has expired. */
export const idempotencyCutoffId = (now: number) => firstUuidAt(now - LIMITS.idempotencyHours * 3_600_000);

export const idempotencyConflict = (fieldPrefix: string) =>
  invalidField(
    `${fieldPrefix}idempotency_key`,
    "This key already belongs to an event with another type or data. Give each event a key of its own.",
    "idempotency_conflict",
  );
