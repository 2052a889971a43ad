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
    "The pool that sends for its tenants while it has no worker. With `null`, their deliveries wait.",
  example: DEFAULT_POOL,
});

export const poolSettings = z.strictObject({ fallback });

export const pool = z
  .object({
    name: poolName,
    fallback,
    workers: z.int().meta({ description: "Without those that are silent or stopping." }),
    tenants: z
      .int()
      .meta({ description: "Those that are pinned to it, or that it has as the default or the canary." }),
    served_by: poolName.nullable().meta({ description: "The pool that sends for them now, if any does." }),
  })
  .meta({ id: "Pool" });

export type Pool = z.output<typeof pool>;
