import { describe, expect, test } from "vitest";
import { Random } from "@/bench/chaos/random";
import { compareSamples } from "@/lib/features/canary/comparison";
import { assignedPoolOf, servingPool } from "@/lib/pipeline/delivery/placement/pool-assignment";

describe("placement", () => {
  const layout = (live, fallbacks = {}, canary = null) => ({
    live: new Set(live),
    fallbacks: new Map(Object.entries(fallbacks)),
    canary,
  });

  test("a cycle of fallbacks resolves to no pool", () => {
    expect(servingPool(layout(["default"], { a: "b", b: "a" }), "a")).toBeNull();
  });

  test("the default pool's tenants go to another only when it is named", () => {
    expect(servingPool(layout(["eu"]), "default")).toBeNull();
    expect(servingPool(layout(["eu"], { default: "eu" }), "default")).toBe("eu");
  });

  test("a pool has no fallback until one is set", () => {
    expect(servingPool(layout(["default"]), "constructor")).toBeNull();
    expect(servingPool(layout(["eu"], { default: "eu", uk: "default" }), "uk")).toBe("eu");
  });

  test("a canary with no worker takes no tenant, even if its pool has no fallback", () => {
    const canary = { pool: "next", tiers: ["free"] };
    expect(assignedPoolOf(layout(["default"], { next: null }, canary), { tier: "free", pool: null })).toBe(
      "default",
    );
  });
});

describe("the canary's evaluation", () => {
  /** Ten samples. `failing` is the failure rate, or a function of the minute. `baseline` is the earlier rate. */
  const minutes = (attempts, failing, baseline) =>
    Array.from({ length: 10 }, (_, n) => ({
      attempts,
      failed: Math.round(attempts * (typeof failing === "function" ? failing(n) : failing)),
      attemptsWithBaseline: baseline === undefined ? 0 : attempts,
      baselineFailures: attempts * (baseline ?? 0),
      baselineAttempts: baseline === undefined ? 0 : attempts * 1440,
    }));
  const steady = minutes(10_000, 0.01, 0.01);

  test.each([
    ["0.5 points lower", minutes(10_000, 0.015, 0.01), steady, "lower_throughout"],
    ["0.4 points lower", minutes(10_000, 0.014, 0.01), steady, "level"],
    [
      "lower for only nine minutes",
      minutes(10_000, (n) => (n ? 0.03 : 0.01), 0.01),
      steady,
      "lower_at_times",
    ],
    ["one minute of total failure", minutes(50, (n) => Number(n === 9), 0), steady, "lower_at_times"],
    ["receivers that were always worse", minutes(10_000, 0.2, 0.2), steady, "level"],
    ["such receivers, and worse still", minutes(10_000, 0.21, 0.2), steady, "lower_throughout"],
    ["receivers that were better, and now are not", minutes(10_000, 0.01, 0), steady, "lower_throughout"],
    ["failures that the rest have too", minutes(10_000, 0.06, 0.01), minutes(10_000, 0.06, 0.01), "level"],
    ["the rest recovering", steady, minutes(10_000, 0, 0.05), "level"],
    [
      "no history, so compared with the rest",
      minutes(10_000, 0.02),
      minutes(10_000, 0.01),
      "lower_throughout",
    ],
    ["no history and no rest", minutes(10_000, 0.2), minutes(0, 0), "too_few_attempts"],
    ["two failures in a hundred", minutes(10, (n) => (n % 5 ? 0 : 0.1), 0), steady, "too_few_attempts"],
    ["few attempts that all fail", minutes(1, 1, 0), steady, "lower_throughout"],
    [
      "low traffic with some clean minutes",
      minutes(50, (n) => (n % 3 ? 0.04 : 0), 0),
      steady,
      "lower_throughout",
    ],
    ["no attempts", minutes(0, 0, 0), steady, "too_few_attempts"],
  ])("%s", (_name, canary, rest, judgement) =>
    expect(compareSamples(canary, rest).judgement).toBe(judgement),
  );

  test("chance alone seldom ends a canary, and nine windows in ten show a loss of a point in 5,000 attempts", () => {
    const random = new Random(6, "canary");
    /** Skips from one failure to the next. */
    const drawn = (attempts, rate) => () => {
      let [at, failed] = [0, 0];
      while ((at += Math.ceil(Math.log(random.between(0, 1)) / Math.log(1 - rate))) <= attempts) failed++;
      return failed / attempts;
    };
    const rollbacks = (attempts, rate, baseline) =>
      Array.from({ length: 200 }).filter(
        () =>
          compareSamples(minutes(attempts, drawn(attempts, rate), baseline), steady).judgement ===
          "lower_throughout",
      ).length;
    for (const [attempts, rate] of [
      [3, 0.02],
      [20, 0.3],
      [200, 0.05],
    ])
      expect(rollbacks(attempts, rate, rate)).toBe(0);
    expect(rollbacks(500, 0.02, 0.01)).toBeGreaterThan(180);
  });
});
