import type { Suspension } from "@/lib/pipeline/delivery/sql/last-suspension";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { ClaimedSet } from "./claimed-set";
import type { LaneSetup } from "./lane-setup";
import type { LaneState } from "./lane-state";
import type { LaneStore } from "./lane-store";
import type { Lease } from "./lease";

/** What all the lanes under one lease share. */
export interface LaneServices {
  readonly runtime: Runtime;
  readonly lease: Lease;
  readonly store: LaneStore;
}

/** The read-only view that each stage has of its lane. `setup` and `state` can be replaced during any `await`. */
export interface LaneView {
  readonly id: string;
  readonly tenantId: number;
  readonly revision: number;
  readonly holdsVersion: string | null;
  readonly suspension: Suspension | null;
  readonly setup: LaneSetup;
  readonly state: LaneState;
  readonly claimed: ClaimedSet;
  /** Reports that the database may have new work. */
  wake(): void;
  /** Has the lane decide on its next action, once in this turn of the event loop. */
  scheduleTick(): void;
}
