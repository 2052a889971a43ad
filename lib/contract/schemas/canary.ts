import { z } from "zod";
import { DEFAULT_POOL, poolName, tierName } from "./pool";
import { time } from "./primitives";

/** A canary rolls back when its success rate is `gap` below the expected rate for `minutes`. */
export const CANARY_RULE = { gap: 0.005, minutes: 10 };

const group = z.object({
  attempts: z.int(),
  success_rate: z.number().nullable(),
  usual_success_rate: z
    .number()
    .nullable()
    .describe("The baseline: the same tenants' success rate in the day before the canary started."),
});

const comparison = z.object({
  canary: group,
  rest: group,
  expected_success_rate: z
    .number()
    .nullable()
    .describe(
      "The canary tenants' baseline rate, minus any drop among the other tenants. Without a baseline, the other tenants' rate.",
    ),
  judgement: z.enum(["too_few_attempts", "level", "lower_at_times", "lower_throughout"]),
});

export type Comparison = z.output<typeof comparison>;

export const newCanary = z.strictObject({
  pool: poolName
    .refine(
      (name) => name !== DEFAULT_POOL,
      "Choose another pool: the canary is compared with the default pool.",
    )
    .meta({ example: "canary" }),
  tiers: z.array(tierName).min(1, "Name at least one tier.").max(50),
});

export const canary = z
  .object({
    pool: poolName,
    tiers: z.array(tierName),
    status: z.enum(["running", "no_workers", "handed_back"]),
    tenants: z.int().describe("The number of tenants in these tiers that are not pinned to a pool."),
    started_at: time,
    handed_back_at: time.nullable(),
    comparison: comparison.describe(
      `Covers the last ${CANARY_RULE.minutes} minutes, or the minutes that caused the rollback.`,
    ),
  })
  .meta({ id: "Canary" });

export type CanaryResponse = z.output<typeof canary>;
