import type { Arrival, Fault } from "@/bench/chaos/logs";

/** `webhook-timestamp` counts whole seconds. */
const STAMP_MS = 1000;

/** What the faults excuse. Only a killed or frozen worker excuses anything, and never in a pull. */
export class FaultAllowances {
  private readonly workerLosses: Fault[];
  private readonly databaseOutages: Fault[];

  constructor(
    faults: Fault[],
    /** How long a worker may take to record an answer while Postgres is up. */
    private readonly recordingMs: number,
  ) {
    const inOrder = faults.toSorted((a, b) => a.at - b.at);
    this.workerLosses = inOrder.filter(({ kind }) => kind === "worker SIGKILL" || kind === "worker SIGSTOP");
    this.databaseOutages = inOrder.filter(({ kind }) => kind.startsWith("Postgres"));
  }

  /** Begun before a worker was lost and still about well after, so that the lane's next holder cannot know of it. */
  isStraggler({ stampedAt, endedAt, leasedUntil }: Arrival): boolean {
    if (leasedUntil !== undefined) return false;
    return this.workerLosses.some(({ at }) => stampedAt <= at && endedAt > at + STAMP_MS);
  }

  /** Whether a worker was lost between the two while the first was in flight or its answer not yet recorded. */
  explainRepeat(first: Arrival, repeat: Arrival): boolean {
    if (first.leasedUntil !== undefined) return false;
    const recordedBy = this.recordedBy(first.endedAt);
    return (
      this.workerLosses.some(({ at }) => first.stampedAt <= at && at <= Math.min(recordedBy, repeat.at)) ||
      this.isStraggler(repeat)
    );
  }

  private recordedBy(answeredAt: number): number {
    let deadline = answeredAt + this.recordingMs;
    for (const { at, endedAt } of this.databaseOutages) {
      if (at <= deadline) deadline = Math.max(deadline, endedAt + this.recordingMs);
    }
    return deadline;
  }
}
