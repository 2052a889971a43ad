import { expect, test } from "vitest";
import { waitReasonOf } from "@/lib/features/deliveries/wait-reason";

const NOW = 1000;
const due = { dueAt: 900, attempts: 0, blocked: false, paused: false, rateLimited: false, lane: {} };
const open = { until: 1500 };

test.each([
  [{}, "turn", 900],
  [{ rateLimited: true }, "rate_limit", 900],
  [{ lane: { heldUntil: 800 } }, "turn", 900],
  [{ lane: { heldUntil: 3000 }, attempts: 1, dueAt: 2000 }, "rate_limit", 3000],
  [{ lane: { heldUntil: 1500 }, attempts: 1, dueAt: 2000 }, "retry", 2000],
  [{ lane: { heldUntil: 2000 }, attempts: 1, dueAt: 2000 }, "retry", 2000],
  [{ lane: { heldUntil: 2050 }, attempts: 1, dueAt: 2000 }, "retry", 2050],
  [{ lane: { heldUntil: 1050 }, attempts: 1 }, "rate_limit", 1050],
  [{ lane: { open } }, "circuit_open", 1500],
  [{ lane: { open }, dueAt: 2000 }, "schedule", 2000],
  [{ lane: { open }, blocked: true }, "ordering", null],
  [{ blocked: true, paused: true }, "paused", null],
])("%j waits for %s", (situation, reason, until) => {
  expect(waitReasonOf({ ...due, ...situation }, NOW)).toEqual({ reason, until });
});
