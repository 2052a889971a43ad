import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import type { Regime } from "./sandbox-pool";
import type { Standing } from "./standings";

export type PoolName = Standing | "untried";

const BRIEF_MS = 20;
/** For what cannot stop by itself, such as a regular expression. Reading the input and writing the result cannot either. */
const BRIEF_LIMIT_MS = 50;
const BYTES_PER_MS = 20_000;

/** How each pool runs. `rest` is what one process should take, and `atWork` counts those of a pool that are busy. */
export function regimesOf(rest: () => number, atWork: (name: PoolName) => number): Record<PoolName, Regime> {
  const { cpuMs, memoryMib } = TRANSFORMATION_LIMITS;
  const fullGo = (size: number, restFactor: () => number): Regime => ({
    size,
    termsOf: () => ({ limitMs: cpuMs }),
    restInTask: () => restFactor,
    restInStart: restFactor,
    // Memory is full within moments, and no rest spreads out a fork or an exit. So all of it counts as all of the time.
    pauseAfter: ({ grownMib }) => (rest() * cpuMs * Math.min(grownMib, memoryMib)) / memoryMib,
  });
  // Where runaways go, all processes together get the time of one.
  const sharedRest = () => rest() * (atWork("untried") + atWork("runaway"));
  const shortRest = () => rest() / 3;
  return {
    quick: {
      size: 3,
      termsOf: ({ input }) => ({
        briefMs: BRIEF_MS,
        limitMs: BRIEF_LIMIT_MS + (input?.length ?? 0) / BYTES_PER_MS,
      }),
      restInTask: (isRisky) => (isRisky ? shortRest : undefined),
      // With none left every task waits for the new one, and with one left the new expressions do.
      restInStart: (others) => (others === 0 ? 0 : others === 1 ? shortRest() : rest()),
      pauseAfter: () => 0,
    },
    untried: fullGo(2, sharedRest),
    slow: fullGo(2, rest),
    costly: fullGo(2, () => rest() * atWork("costly")),
    runaway: fullGo(1, sharedRest),
  };
}
