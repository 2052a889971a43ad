import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 2;

let queue: Promise<unknown> = Promise.resolve();
let spentMs = 0;

/** For work whose size a tenant controls. Calls run serially, and yield to the event loop every few milliseconds. */
export function runTimeSliced<Result>(work: () => Result): Promise<Result> {
  let startedAt = 0;
  const result = queue.then(() => {
    startedAt = performance.now();
    return work();
  });
  const yieldIfDue = () => {
    if ((spentMs += performance.now() - startedAt) < SLICE_MS) return;
    spentMs = 0;
    return nextTurn();
  };
  queue = result.then(yieldIfDue, yieldIfDue);
  return result;
}
