import type { Arrival, Fault } from "@/bench/chaos/logs";

/** `webhook-timestamp` counts whole seconds. */
const STAMP_MS = 1000;

/** The exceptions that faults allow. Only a killed or frozen worker allows any, and never for a pull. */
export class FaultAllowances {
  private readonly workerLosses: Fault[];
  private readonly databaseOutages: Fault[];

  constructor(
    faults: Fault[],
    /** How long a worker may take to record a response while Postgres is up. */
    private readonly recordingMs: number,
  ) {
    const inOrder = faults.toSorted((a, b) => a.at - b.at);
    this.workerLosses = inOrder.filter(({ kind }) => kind === "worker SIGKILL" || kind === "worker SIGSTOP");
    this.databaseOutages = inOrder.filter(({ kind }) => kind.startsWith("Postgres"));
  }

  /** A request that began before a worker was lost and ended well after, so that the lane's next owner cannot know of it. */
  isStraggler({ stampedAt, endedAt, leasedUntil }: Arrival): boolean {
    if (leasedUntil !== undefined) return false;
    return this.workerLosses.some(({ at }) => stampedAt <= at && endedAt > at + STAMP_MS);
  }

  /** Whether a worker was lost between the two requests, while the first was in flight or its response was not yet recorded. */
  explainsDuplicate(first: Arrival, duplicate: Arrival): boolean {
    if (first.leasedUntil !== undefined) return false;
    const recordedBy = this.recordedBy(first.endedAt);
    return (
      this.workerLosses.some(({ at }) => first.stampedAt <= at && at <= Math.min(recordedBy, duplicate.at)) ||
      this.isStraggler(duplicate)
    );
  }

  private recordedBy(respondedAt: number): number {
    let deadline = respondedAt + this.recordingMs;
    for (const { at, endedAt } of this.databaseOutages) {
      if (at <= deadline) deadline = Math.max(deadline, endedAt + this.recordingMs);
    }
    return deadline;
  }
}
