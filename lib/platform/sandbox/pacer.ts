import type { ChildProcess } from "node:child_process";
import { Waker } from "./waker";

/** One stint of work and one rest. */
const ROUND_MS = 40;
/** Too short for a queue to form behind it. A shorter one would go mostly on stopping and starting. */
const SHORTEST_STINT_MS = 4;
/** However late this process's timer ended the stint. */
const LONGEST_REST_MS = 250;
/** On a full machine a stint gets little done, so rests shrink to nothing over the second half of this time. */
const LONGEST_PACING_MS = 26_000;

const waker = new Waker();

/** Makes a process rest by stopping it. Only a signal also reaches its start, its garbage collector and native code. */
export class Pacer {
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly child: ChildProcess) {
    child.once("close", () => waker.remove(child.pid!));
  }

  /** Until `work` settles, the process rests `restFactor()` times as long as it runs. */
  during<Value>(work: Promise<Value>, restFactor: () => number): Promise<Value> {
    if (this.child.pid === undefined) return work;
    waker.add(this.child.pid);
    const endsAt = performance.now() + LONGEST_PACING_MS;
    const shareLeft = () => Math.max(0, endsAt - performance.now()) / LONGEST_PACING_MS;
    this.stint(() => restFactor() * Math.min(1, 2 * shareLeft()));
    return work.finally(() => {
      clearTimeout(this.timer);
      this.child.kill("SIGCONT");
    });
  }

  private stint(restFactor: () => number): void {
    const beganAt = performance.now();
    const rest = () => {
      const restMs = Math.min((performance.now() - beganAt) * restFactor(), LONGEST_REST_MS);
      if (restMs >= 1 && waker.covers(this.child.pid!)) this.child.kill("SIGSTOP");
      this.timer = setTimeout(() => {
        this.child.kill("SIGCONT");
        this.stint(restFactor);
      }, restMs);
    };
    this.timer = setTimeout(rest, Math.max(SHORTEST_STINT_MS, ROUND_MS / (1 + restFactor())));
  }
}
