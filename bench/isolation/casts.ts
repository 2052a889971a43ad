import {
  catastrophicPattern,
  endlessLoop,
  endlessRegex,
  hangingTokenServer,
  harmless,
  hugeBuffer,
  hugeHeap,
  hugeJoin,
  hugePattern,
  largeJoin,
  longEnum,
  longLoop,
  nestedAnyOf,
  quadraticItems,
  type Recruit,
} from "./troublemakers";

export const MOST_TROUBLEMAKERS = 8;

/** Beside those that break a limit are some that stay under one, and could keep a shared thread or process busy. */
const TROUBLES: Record<string, Recruit> = {
  "endless-regex": endlessRegex,
  "endless-loop": endlessLoop,
  "long-loop": longLoop(45_000),
  "short-loop": longLoop(2500),
  "huge-join": hugeJoin,
  "huge-buffer": hugeBuffer,
  "huge-heap": hugeHeap,
  "large-join": largeJoin,
  "nested-pattern": catastrophicPattern("^(a+)+$"),
  "repeated-pattern": catastrophicPattern("^(.*a){20}$"),
  "huge-pattern": hugePattern,
  "hanging-token": hangingTokenServer,
  "long-enum": longEnum,
  "nested-any-of": nestedAnyOf,
  "unique-items": quadraticItems(3000),
};

export const TROUBLE_NAMES = Object.keys(TROUBLES);

/** Visits like a trouble, to show what any tenant costs and how exact a run is. */
export const CONTROL = "harmless";

export const castOf = (name: string, count: number) => Array<Recruit>(count).fill(TROUBLES[name] ?? harmless);
