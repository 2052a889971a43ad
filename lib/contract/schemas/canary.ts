import { z } from "zod";
import { DEFAULT_POOL, poolName, tierName } from "./pool";
import { time } from "./primitives";

/** A canary hands its tenants back when its success rate is this much too low for this long. */
export const CANARY_RULE = { gap: 0.005, minutes: 10 };

const side = z.object({
  attempts: z.int(),
  success_rate: z.number().nullable(),
  usual_success_rate: z
    .number()
    .nullable()
    .meta({ description: "Of the same tenants, in the day before the canary started." }),
});

const comparison = z.object({
  canary: side,
  rest: side,
  expected_success_rate: z.number().nullable().meta({
    description:
      "What the canary is held to: its tenants' usual rate less what the rest have lost, or without a usual rate the rest's.",
  }),
  judgement: z.enum(["too_few_attempts", "level", "lower_at_times", "lower_throughout"]),
});

export type Comparison = z.output<typeof comparison>;

export const newCanary = z.strictObject({
  pool: poolName
    .refine(
      (name) => name !== DEFAULT_POOL,
      "Name another pool: the default one is what it is compared with.",
    )
    .meta({ example: "canary" }),
  tiers: z.array(tierName).min(1, "Name at least one tier.").max(50),
});

export const canary = z
  .object({
    pool: poolName,
    tiers: z.array(tierName),
    status: z.enum(["running", "no_workers", "handed_back"]),
    tenants: z.int().meta({ description: "Those of its tiers that are not pinned to a pool." }),
    started_at: time,
    handed_back_at: time.nullable(),
    comparison: comparison.meta({
      description: `Over the last ${CANARY_RULE.minutes} minutes, or those that it was handed back for.`,
    }),
  })
  .meta({ id: "Canary" });

export type CanaryResponse = z.output<typeof canary>;
