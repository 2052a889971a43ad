import { percentile } from "./percentile";
import type { Measurement } from "./phase";

/** One measurement of each of a workload's phases, by name. */
export type Round = Record<string, Measurement>;

export type Bound = { atLeast: number } | { atMost: number };

export interface Target {
  label: string;
  bound: Bound;
  phases: string[];
  /** Takes one round's measurements of `phases`. */
  valueOf(...measurements: Measurement[]): number;
  /** Evaluated by the worst round instead of the median. */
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
  valueOf: (measured, reference) => measured.perSecond / reference.perSecond,
});

export const p99OverPlain = (atMost: number): Target => ({
  label: "p99, hookhaul / plain",
  bound: { atMost },
  phases: ["hookhaul", "plain"],
  valueOf: (measured, reference) => measured.p99Ms / reference.p99Ms,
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
