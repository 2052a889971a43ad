import { expect, test } from "vitest";
import { isTimeout, within } from "@/lib/engine/schemas/time-limit";

// Parsing is one step, so the time runs out and yet the work ends, as when the thread that keeps the time is late.
const LONG = JSON.stringify(Array(3_000_000).fill({}));

function errorOf(work, limitMs) {
  try {
    within(limitMs, work);
  } catch (error) {
    return error;
  }
}

test("work that got to its end stands, though the time ran out", () => {
  expect(within(100, JSON.parse.bind(JSON, LONG))).toHaveLength(3_000_000);
});

test("an error of the work is passed on", () => {
  expect(errorOf(() => JSON.parse("{"), 30_000)).toBeInstanceOf(SyntaxError);
});

test("work that would go on is ended", () => {
  const endless = () => {
    for (;;);
  };
  expect(isTimeout(errorOf(endless, 10))).toBe(true);
});
