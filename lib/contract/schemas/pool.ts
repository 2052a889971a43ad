import { z } from "zod";

export const DEFAULT_POOL = "default";
export const DEFAULT_TIER = "standard";

const label = z
  .string()
  .regex(
    /^[a-z0-9][a-z0-9_-]{0,39}$/,
    "Use up to 40 lower-case letters, digits, _ and -, starting with a letter or digit.",
  );

export const tierName = label.meta({ example: "free" });
export const poolName = label.meta({ example: "eu" });

const fallback = poolName.nullable().meta({
  description:
    "The pool that delivers for this pool's tenants while this pool has no worker. With `null`, their deliveries wait.",
  example: DEFAULT_POOL,
});

export const poolSettings = z.strictObject({ fallback });

export const pool = z
  .object({
    name: poolName,
    fallback,
    workers: z.int().describe("Excludes workers that are unresponsive or stopping."),
    tenants: z
      .int()
      .describe("Tenants that are pinned to this pool, or assigned to it as the default or canary pool."),
    served_by: poolName.nullable().describe("The pool that currently delivers for these tenants, if any."),
  })
  .meta({ id: "Pool" });

export type Pool = z.output<typeof pool>;
