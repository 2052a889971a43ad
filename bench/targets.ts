import { percentile } from "./percentile";
import type { Measurement } from "./phase";

/** A workload's phases, by name, as they came out one after the other. */
export type Round = Record<string, Measurement>;

export type Bound = { atLeast: number } | { atMost: number };

export interface Target {
  label: string;
  bound: Bound;
  phases: string[];
  /** Takes one round's measurements of `phases`. */
  valueOf(...measurements: Measurement[]): number;
  /** Judged by the worst round instead of the median. */
  worstCase?: true;
}

export interface TargetResult {
  label: string;
  bound: Bound;
  rounds: number[];
  value: number;
  met: boolean;
}

export const rateOver = (phase: string, baseline: string, atLeast: number): Target => ({
  label: `rate, ${phase} / ${baseline}`,
  bound: { atLeast },
  phases: [phase, baseline],
  valueOf: (ours, theirs) => ours.perSecond / theirs.perSecond,
});

export const p99OverPlain = (atMost: number): Target => ({
  label: "p99, hookhaul / plain",
  bound: { atMost },
  phases: ["hookhaul", "plain"],
  valueOf: (ours, theirs) => ours.p99Ms / theirs.p99Ms,
});

export const memoryIn = (phases: string[]): Target => ({
  label: "peak MB of web or worker",
  bound: { atMost: 400 },
  phases,
  valueOf: (...all) => Math.max(...all.flatMap(({ usage }) => [usage.web!.peakMb, usage.worker!.peakMb])),
  worstCase: true,
});

/** Leaves out the targets whose phases were not run. */
export function evaluateTargets(targets: Target[], rounds: Round[]): TargetResult[] {
  return targets
    .filter(({ phases }) => phases.length > 0 && phases.every((name) => name in rounds[0]!))
    .map(({ label, bound, phases, valueOf, worstCase }) => {
      const values = rounds.map((round) => valueOf(...phases.map((name) => round[name]!)));
      const value = percentile(values, worstCase ? 100 : 50);
      const met = "atLeast" in bound ? value >= bound.atLeast : value <= bound.atMost;
      return { label, bound, rounds: values, value, met };
    });
}
