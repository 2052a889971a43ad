import { expect, test } from "vitest";
import { isTimeout, runWithTimeLimit } from "@/lib/platform/async/time-limit";

function errorOf(work, limitMs) {
  try {
    runWithTimeLimit(limitMs, work);
  } catch (error) {
    return error;
  }
}

test("finished work returns its result, even after the timeout", () => {
  // Parsing is one step, which no timeout can cut short. The text grows until it takes longer than the limit.
  for (let items = 1_000_000, tookMs = 0; tookMs < 200; items *= 2) {
    const parse = JSON.parse.bind(JSON, JSON.stringify(Array(items).fill({})));
    const startedAt = performance.now();
    expect(runWithTimeLimit(100, parse)).toHaveLength(items);
    tookMs = performance.now() - startedAt;
  }
});

test("an error thrown by the work is rethrown", () => {
  expect(errorOf(() => JSON.parse("{"), 30_000)).toBeInstanceOf(SyntaxError);
});

test("endless work is stopped", () => {
  const endless = () => {
    for (;;);
  };
  expect(isTimeout(errorOf(endless, 10))).toBe(true);
});
