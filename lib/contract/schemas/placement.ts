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
