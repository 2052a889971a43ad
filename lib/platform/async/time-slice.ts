import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 2;

let line: Promise<unknown> = Promise.resolve();
let spentMs = 0;

/** For work whose amount a tenant decides. Callers take turns, and the event loop gets one every few milliseconds. */
export function runTimeSliced<Result>(work: () => Result): Promise<Result> {
  let startedAt = 0;
  const result = line.then(() => {
    startedAt = performance.now();
    return work();
  });
  const makeWay = () => {
    if ((spentMs += performance.now() - startedAt) < SLICE_MS) return;
    spentMs = 0;
    return nextTurn();
  };
  line = result.then(makeWay, makeWay);
  return result;
}
