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
  const fullGo = (size: number, restFactor: () => number): Regime => ({
    size,
    termsOf: () => ({ limitMs: TRANSFORMATION_LIMITS.cpuMs }),
    restInTask: () => restFactor,
    restInStart: restFactor,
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
    },
    untried: fullGo(2, sharedRest),
    slow: fullGo(2, rest),
    costly: fullGo(1, rest),
    runaway: {
      ...fullGo(1, sharedRest),
      // Memory is full within moments, and no rest spreads out a fork or an exit. So it rests as long as an endless one.
      pauseAfter: ({ result }) =>
        result.failure?.type === "transformation_memory" ? rest() * TRANSFORMATION_LIMITS.cpuMs : 0,
    },
  };
}
