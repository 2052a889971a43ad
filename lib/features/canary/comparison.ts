import { CANARY_RULE, type Comparison } from "@/lib/contract/schemas/canary";

/** How many standard deviations count as more than chance. High, since the test is made again every minute. */
const BEYOND_CHANCE = 4;
const CLEARLY_BETTER = 3;

/** The attempts of the canary's tenants, or of all others, in one minute. */
export interface CanarySample {
  attempts: number;
  failed: number;
  /** The attempts of those tenants that have a baseline, and how many of them would have failed at its rate. */
  known: number;
  usuallyFailed: number;
  /** How many attempts those baselines rest on. */
  baselineAttempts: number;
}

export const EMPTY_SAMPLE: CanarySample = {
  attempts: 0,
  failed: 0,
  known: 0,
  usuallyFailed: 0,
  baselineAttempts: 0,
};

const sumOf = (samples: CanarySample[]): CanarySample =>
  samples.reduce(
    (sum, sample) => ({
      attempts: sum.attempts + sample.attempts,
      failed: sum.failed + sample.failed,
      known: sum.known + sample.known,
      usuallyFailed: sum.usuallyFailed + sample.usuallyFailed,
      baselineAttempts: Math.max(sum.baselineAttempts, sample.baselineAttempts),
    }),
    EMPTY_SAMPLE,
  );

const shareOf = (part: number, whole: number) => (whole > 0 ? part / whole : null);
const complement = (share: number | null) => (share === null ? null : 1 - share);

/** Of a count of failures. The 1 keeps a handful from standing out where none is expected. */
const deviation = (attempts: number, rate: number) => Math.sqrt(attempts * rate * (1 - rate) + 1);

/**
 * Judges a window, given minute by minute. Tiers differ in their receivers, so the canary is not held to the rest's
 * success rate itself: it is held to its own tenants' usual rate, less whatever the rest have lost meanwhile.
 */
export function compareSamples(canary: CanarySample[], rest: CanarySample[]): Comparison {
  const [ours, theirs] = [sumOf(canary), sumOf(rest)];
  const restRate = shareOf(theirs.failed, theirs.attempts) ?? 0;
  const usualRate = shareOf(ours.usuallyFailed, ours.known);
  const restLost = Math.max(restRate - (shareOf(theirs.usuallyFailed, theirs.known) ?? restRate), 0);

  const expectedFailures = ({ attempts, known, usuallyFailed }: CanarySample) =>
    usualRate === null
      ? attempts * restRate
      : Math.min(usuallyFailed + (attempts - known) * usualRate + attempts * restLost, attempts);
  const excessOf = (sample: CanarySample) => sample.failed - expectedFailures(sample);
  const gapOf = (sample: CanarySample) => shareOf(excessOf(sample), sample.attempts);
  const isLower = (sample: CanarySample) => (gapOf(sample) ?? 0) >= CANARY_RULE.gap - 1e-9;

  const gap = gapOf(ours);
  const expectedRate = shareOf(expectedFailures(ours), ours.attempts);
  // The expected rate is itself measured, and is no surer than the attempts that it comes from.
  const yardstick = usualRate === null ? theirs.attempts : ours.baselineAttempts;
  const noise =
    deviation(ours.attempts, expectedRate ?? 0) *
    (expectedRate ? Math.sqrt(1 + ours.attempts / Math.max(yardstick, 1)) : 1);

  /** A thin minute can look fine by luck, so only one that is clearly better than the window ends the run. */
  const breaksRun = (minute: CanarySample) =>
    !isLower(minute) &&
    gap! * minute.attempts - excessOf(minute) >
      CLEARLY_BETTER * deviation(minute.attempts, ours.failed / ours.attempts);
  const halves = [canary.slice(0, canary.length / 2), canary.slice(canary.length / 2)].map(sumOf);

  function judge(): Comparison["judgement"] {
    if (gap === null || yardstick === 0) return "too_few_attempts";
    if (!isLower(ours)) return "level";
    if (excessOf(ours) <= BEYOND_CHANCE * noise) return "too_few_attempts";
    return halves.every(isLower) && !canary.some(breaksRun) ? "lower_throughout" : "lower_at_times";
  }

  return {
    canary: present(ours),
    rest: present(theirs),
    expected_success_rate: yardstick === 0 ? null : complement(expectedRate),
    judgement: judge(),
  };
}

function present({ attempts, failed, known, usuallyFailed }: CanarySample) {
  return {
    attempts,
    success_rate: complement(shareOf(failed, attempts)),
    usual_success_rate: complement(shareOf(usuallyFailed, known)),
  };
}
