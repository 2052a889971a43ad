import { availableParallelism } from "node:os";
import { performance } from "node:perf_hooks";

const MOST_REST = 9;
/** On two cores, the most is reached when the event loop is a third busy. */
const REST_WHEN_BUSY = 54 / availableParallelism();
const SAMPLE_MS = 1000;

/**
 * How many times as long as it works a sandbox should rest, by how much else this process has to do.
 * A low priority cannot stand in for this: a mild one still delays the others, and the lowest starves on a full machine.
 */
export class Rest {
  factor = 0;
  private sample = performance.eventLoopUtilization();
  private readonly timer = setInterval(() => this.update(), SAMPLE_MS).unref();

  close(): void {
    clearInterval(this.timer);
  }

  private update(): void {
    const { utilization } = performance.eventLoopUtilization(this.sample);
    this.sample = performance.eventLoopUtilization();
    this.factor = Math.min(MOST_REST, utilization * REST_WHEN_BUSY);
  }
}
