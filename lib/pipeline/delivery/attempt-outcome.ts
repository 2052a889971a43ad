import type { LaneState } from "./lanes/lane-state";
import type { Attempt } from "./request/send-attempt";
import type { Classification } from "./retries/classify-attempt";
import type { ClaimedDelivery } from "./sql/claim";
import type { Suspension } from "./sql/last-suspension";

/** A classified attempt, ready to be recorded. */
export interface AttemptOutcome {
  lane: string;
  tenantId: number;
  delivery: ClaimedDelivery;
  attempt: Attempt;
  classification: Classification;
  /** A snapshot of the lane's state, if the attempt changed it. */
  state: LaneState | undefined;
  at: number;
  deliverAt: number | null;
  /** The tenant's latest suspension. */
  suspension: Suspension | null;
  /** When a hold last released deliveries of this lane. */
  holdReleasedAt?: number | undefined;
  /** How long the attempt waited for Hookhaul. Unset for a pull, where the receiver chose the time. */
  internalWaitMs?: number;
  /** The attempt failed in Hookhaul or in its egress proxy. */
  isInternalFailure?: boolean;
}
