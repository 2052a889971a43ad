import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/contract/durations";
import { LIMITS } from "@/lib/contract/limits";

export interface Grain {
  name: "minute" | "hour" | "day";
  ms: number;
  /** How far back a range can start. */
  reachMs: number;
}

/** Finest first. */
export const GRAINS: Grain[] = [
  { name: "minute", ms: MINUTE_MS, reachMs: 25 * HOUR_MS },
  { name: "hour", ms: HOUR_MS, reachMs: 15 * DAY_MS },
  { name: "day", ms: DAY_MS, reachMs: (LIMITS.statsDays + 1) * DAY_MS },
];

export const floorTo = (timeMs: number, stepMs: number) => Math.floor(timeMs / stepMs) * stepMs;

/** Rows that start before this are never read. The margin is for a range that was widened to whole steps. */
export const rollupExpiryOf = (grain: Grain, now: number) =>
  now - grain.reachMs - Math.min(24 * grain.ms, 2 * DAY_MS);
