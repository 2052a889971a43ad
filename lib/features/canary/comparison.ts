import { CANARY_RULE, type Comparison } from "@/lib/contract/schemas/canary";

/** The significance threshold, in standard deviations. It is high because the test is repeated every minute. */
const SIGNIFICANT_DEVIATIONS = 4;
const RECOVERY_DEVIATIONS = 3;

/** The attempts of the canary's tenants, or of all others, in one minute. */
export interface CanarySample {
  attempts: number;
  failed: number;
  /** Attempts of the tenants that have a baseline, and the failures that their baseline rates predict. */
  attemptsWithBaseline: number;
  baselineFailures: number;
  /** The number of attempts from which those baselines were measured. */
  baselineAttempts: number;
}

export const EMPTY_SAMPLE: CanarySample = {
  attempts: 0,
  failed: 0,
  attemptsWithBaseline: 0,
  baselineFailures: 0,
  baselineAttempts: 0,
};

const sumOf = (samples: CanarySample[]): CanarySample =>
  samples.reduce(
    (sum, sample) => ({
      attempts: sum.attempts + sample.attempts,
      failed: sum.failed + sample.failed,
      attemptsWithBaseline: sum.attemptsWithBaseline + sample.attemptsWithBaseline,
      baselineFailures: sum.baselineFailures + sample.baselineFailures,
      baselineAttempts: Math.max(sum.baselineAttempts, sample.baselineAttempts),
    }),
    EMPTY_SAMPLE,
  );

const shareOf = (part: number, whole: number) => (whole > 0 ? part / whole : null);
const complement = (share: number | null) => (share === null ? null : 1 - share);

/** Standard deviation of a failure count. Adding 1 keeps a few failures from being significant where none are expected. */
const deviation = (attempts: number, rate: number) => Math.sqrt(attempts * rate * (1 - rate) + 1);

/**
 * Takes one sample per minute. Tiers have different receivers, so the canary is not compared with the other tenants'
 * success rate. It is compared with its own tenants' baseline, minus any drop that the other tenants have seen.
 */
export function compareSamples(canary: CanarySample[], rest: CanarySample[]): Comparison {
  const [canaryTotal, restTotal] = [sumOf(canary), sumOf(rest)];
  const restRate = shareOf(restTotal.failed, restTotal.attempts) ?? 0;
  const baselineRate = shareOf(canaryTotal.baselineFailures, canaryTotal.attemptsWithBaseline);
  const restIncrease = Math.max(
    restRate - (shareOf(restTotal.baselineFailures, restTotal.attemptsWithBaseline) ?? restRate),
    0,
  );

  const expectedFailures = ({ attempts, attemptsWithBaseline, baselineFailures }: CanarySample) =>
    baselineRate === null
      ? attempts * restRate
      : Math.min(
          baselineFailures + (attempts - attemptsWithBaseline) * baselineRate + attempts * restIncrease,
          attempts,
        );
  const excessOf = (sample: CanarySample) => sample.failed - expectedFailures(sample);
  const gapOf = (sample: CanarySample) => shareOf(excessOf(sample), sample.attempts);
  const isLower = (sample: CanarySample) => (gapOf(sample) ?? 0) >= CANARY_RULE.gap - 1e-9;

  const gap = gapOf(canaryTotal);
  const expectedRate = shareOf(expectedFailures(canaryTotal), canaryTotal.attempts);
  // The expected rate is also a measurement, so its sampling error adds to the noise.
  const referenceAttempts = baselineRate === null ? restTotal.attempts : canaryTotal.baselineAttempts;
  const noise =
    deviation(canaryTotal.attempts, expectedRate ?? 0) *
    (expectedRate ? Math.sqrt(1 + canaryTotal.attempts / Math.max(referenceAttempts, 1)) : 1);

  /** A minute with few attempts can look fine by chance, so a recovery must be clearly better than the whole window. */
  const isRecovery = (minute: CanarySample) =>
    !isLower(minute) &&
    gap! * minute.attempts - excessOf(minute) >
      RECOVERY_DEVIATIONS * deviation(minute.attempts, canaryTotal.failed / canaryTotal.attempts);
  const halves = [canary.slice(0, canary.length / 2), canary.slice(canary.length / 2)].map(sumOf);

  function evaluate(): Comparison["judgement"] {
    if (gap === null || referenceAttempts === 0) return "too_few_attempts";
    if (!isLower(canaryTotal)) return "level";
    if (excessOf(canaryTotal) <= SIGNIFICANT_DEVIATIONS * noise) return "too_few_attempts";
    return halves.every(isLower) && !canary.some(isRecovery) ? "lower_throughout" : "lower_at_times";
  }

  return {
    canary: present(canaryTotal),
    rest: present(restTotal),
    expected_success_rate: referenceAttempts === 0 ? null : complement(expectedRate),
    judgement: evaluate(),
  };
}

function present({ attempts, failed, attemptsWithBaseline, baselineFailures }: CanarySample) {
  return {
    attempts,
    success_rate: complement(shareOf(failed, attempts)),
    usual_success_rate: complement(shareOf(baselineFailures, attemptsWithBaseline)),
  };
}
