import {
  catastrophicPattern,
  endlessLoop,
  endlessRegex,
  hangingTokenServer,
  harmless,
  hugeBuffer,
  hugeHeap,
  hugeJoin,
  longEnum,
  longLoop,
  nestedAnyOf,
  quadraticItems,
  type Recruit,
} from "./troublemakers";

export const MOST_TROUBLEMAKERS = 8;

/**
 * Beside those that break a limit are some that stay under one, and could keep a shared thread or process busy.
 * The harshest is first, since a smaller run takes them from the top.
 */
const TROUBLES: Record<string, [tenants: number, Recruit][]> = {
  endless: [
    [1, endlessRegex],
    [1, endlessLoop],
    [4, longLoop(45_000)],
    [2, longLoop(2500)],
  ],
  memory: [
    [3, hugeJoin],
    [3, hugeBuffer],
    [2, hugeHeap],
  ],
  patterns: [
    [4, catastrophicPattern("^(a+)+$")],
    [4, catastrophicPattern("^(.*a){20}$")],
  ],
  schemas: [
    [1, longEnum],
    [3, nestedAnyOf],
    [4, quadraticItems(3000)],
  ],
  tokens: [[8, hangingTokenServer]],
};

export const TROUBLE_NAMES = Object.keys(TROUBLES);

/** Visits like a trouble, to show what any tenant costs and how exact a run is. */
export const CONTROL = "harmless";

export function castOf(name: string, count: number): Recruit[] {
  const parts = TROUBLES[name] ?? [[MOST_TROUBLEMAKERS, harmless]];
  return parts.flatMap(([tenants, recruit]) => Array<Recruit>(tenants).fill(recruit)).slice(0, count);
}
