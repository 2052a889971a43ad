import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_DELIVERY_CONFIG as DEFAULTS } from "@/lib/contract/schemas/endpoint-config";
import { correctFutureTimes } from "@/lib/pipeline/delivery/lanes/clock-correction";
import { breakerStatusOf } from "@/lib/pipeline/delivery/breaker/circuit-breaker";
import { advanceAutoDisable } from "@/lib/pipeline/delivery/breaker/endpoint-health";
import { classifyAttempt } from "@/lib/pipeline/delivery/retries/classify-attempt";
import { restoreLaneState, storedLaneState } from "@/lib/pipeline/delivery/lanes/lane-state";
import { nextStartAt, retryAfterMs, takeToken } from "@/lib/pipeline/delivery/rate-limit/rate-limiter";
import { retryDelayMs } from "@/lib/pipeline/delivery/retries/retry-delay";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const START = Date.parse("2027-01-01T00:00:00Z");

/** Simulates a lane on its own clock: picks what a claim or a probe would, and applies each classification. */
function simulate({ events, answer, config = DEFAULTS, random = 0.5, hours = 24 * 30 }) {
  const state = restoreLaneState(null, 0, START);
  const queue = events.map((event) => ({
    eventType: "a",
    chain: null,
    ...event,
    dueAt: START + event.at,
    attempts: 0,
    retriesSpent: 0,
    streak: null,
  }));
  const log = { ended: [], notices: [], requests: 0 };
  for (let now = START; queue.length > 0 && !state.autoDisabled && now < START + hours * HOUR;) {
    const unblocked = queue.filter(
      (one) => one.chain === null || one === queue.find(({ chain }) => chain === one.chain),
    );
    const earliest = unblocked.reduce((a, b) => (b.dueAt < a.dueAt ? b : a));
    now = Math.max(nextStartAt(state, config, now), state.open?.until ?? earliest.dueAt);
    const untried = unblocked.findLast(({ attempts, dueAt }) => attempts === 0 && dueAt <= now);
    const tried = unblocked.filter(({ attempts }) => attempts > 0).sort((a, b) => a.failedAt - b.failedAt)[0];
    const delivery = state.open ? (untried ?? tried) : earliest;

    const { status, body = "", isInternalFailure } = answer(now - START, delivery);
    const response = status ? { status, headers: {}, body: Buffer.from(body) } : null;
    const holdsUpOthers = queue.some(
      (other) => other !== delivery && other.chain !== null && other.chain === delivery.chain,
    );
    const result = {
      delivery: { ...delivery, holdsUpOthers },
      isProbe: Boolean(state.open),
      startedAt: now,
      response,
      isInternalFailure,
    };
    const { nextState, notices } = classifyAttempt(state, config, result, (now += 50), random);
    log.requests++;
    log.notices.push(...notices.map((kind) => [kind, Math.floor((now - START) / HOUR)]));
    if (nextState.status === "pending") {
      Object.assign(delivery, nextState, {
        dueAt: now + nextState.delayMs,
        failedAt: now,
        attempts: delivery.attempts + 1,
      });
    } else {
      queue.splice(queue.indexOf(delivery), 1);
      log.ended.push({ ...delivery, nextState: nextState.reason ?? nextState.status, after: now - START });
    }
    for (const waiting of queue)
      if (waiting.failedAt >= state.outage?.since) waiting.dueAt = Math.min(waiting.dueAt, now);
    state.outage = undefined;
  }
  return log;
}

test("a week of internal failures uses no retry, gives no notice, and is tried every five minutes", () => {
  const week = 7 * 24 * HOUR;
  const log = simulate({
    events: Array(20).fill({ at: 0 }),
    answer: (after) => (after < week ? { isInternalFailure: true } : { status: 200 }),
    config: { ...DEFAULTS, retry_policy: { schedule_ms: [] } },
  });
  expect(log.ended.map(({ nextState }) => nextState)).toEqual(Array(20).fill("delivered"));
  expect(log.notices).toEqual([]);
  expect(log.requests).toBeLessThan(week / (5 * MINUTE) + 100);
  expect(log.ended.at(-1).after).toBeLessThan(week + 6 * MINUTE);
});

test("time alone does not disable an endpoint that internal failures make unreachable", () => {
  const state = {
    ...restoreLaneState(null, 0, START),
    failingSince: START,
    lastFailure: { at: START + 96 * HOUR },
    warned: { count: 2, at: START + 96 * HOUR },
  };
  const later = START + 200 * HOUR;
  expect(advanceAutoDisable({ ...state }, later)).toBe("endpoint_disabled");
  classifyAttempt(
    state,
    DEFAULTS,
    { delivery: { retriesSpent: 0 }, response: null, isInternalFailure: true },
    later,
    0.5,
  );
  expect(advanceAutoDisable(state, later)).toBeUndefined();
});

test("a 72-hour outage ends with everything delivered, in key order, with no dead letter", () => {
  const event = fc.record({
    at: fc.nat(73 * HOUR),
    chain: fc.constantFrom(null, "a", "b", "c", "d", "e", "f"),
  });
  const outage = fc.constantFrom(
    {},
    { status: 503 },
    { status: 500, body: "down" },
    { status: 404 },
    { status: 400 },
  );
  const events = fc.array(event, { minLength: 1, maxLength: 80, size: "max" });
  fc.assert(
    fc.property(events, outage, fc.constantFrom(0, 0.5, 1), (unsorted, failure, random) => {
      const sorted = [{ at: 0, chain: "a" }, ...unsorted]
        .sort((a, b) => a.at - b.at)
        .map((one, n) => ({ ...one, n }));
      const { ended } = simulate({
        events: sorted,
        random,
        answer: (at) => (at < 72 * HOUR ? failure : { status: 200 }),
      });

      expect(ended.map(({ nextState }) => nextState)).toEqual(sorted.map(() => "delivered"));
      for (const key of "abcdef") {
        const inKey = (list) => list.filter(({ chain }) => chain === key).map(({ n }) => n);
        expect(inKey(ended)).toEqual(inKey(sorted));
      }
    }),
    { seed: 72, numRuns: 60 },
  );
});

test("during an outage a backlog costs a probe every five minutes, and follows within five of its end", () => {
  const events = Array.from({ length: 300 }, (_, n) => ({
    at: n * 1000,
    chain: n % 2 ? `key-${n % 20}` : null,
  }));
  const { ended, requests, notices } = simulate({
    events,
    answer: (at) => ({ status: at < 72 * HOUR ? 503 : 200 }),
  });

  expect(requests - 300).toBeLessThan((72 * 60) / 5 + 20);
  expect(ended.at(-1).after).toBeLessThan(72 * HOUR + 6 * MINUTE);
  expect(notices).toEqual([
    ["endpoint_failing", 1],
    ["endpoint_recovered", 72],
  ]);
});

test.each(["strict", "key"])(
  "a backlog in one %s ordering group follows within minutes of a 72-hour outage",
  (ordering) => {
    const events = Array.from({ length: 50 }, () => ({ at: 0, chain: "line" }));
    const answer = (at) => (at < 72 * HOUR ? {} : { status: 200 });
    const { ended } = simulate({ events, answer, config: { ...DEFAULTS, ordering } });
    expect(ended.map(({ nextState }) => nextState)).toEqual(Array(50).fill("delivered"));
    expect(ended.at(-1).after).toBeLessThan(72 * HOUR + 6 * MINUTE);
  },
);

test("an endpoint is disabled after five days without a success, and never without both warnings", () => {
  const busy = Array.from({ length: 10 }, () => ({ at: 0 }));
  expect(simulate({ events: busy, answer: () => ({}) }).notices).toEqual([
    ["endpoint_failing", 1],
    ["endpoint_last_warning", 96],
    ["endpoint_disabled", 120],
  ]);

  const rare = [0, 240, 240.5, 242, 250, 255].map((hours) => ({ at: hours * HOUR }));
  const config = { ...DEFAULTS, circuit_breaker: false, retry_policy: { schedule_ms: [] } };
  expect(simulate({ events: rare, config, answer: () => ({}) }).notices).toEqual([
    ["endpoint_failing", 240],
    ["endpoint_last_warning", 242],
    ["endpoint_disabled", 255],
  ]);
});

test.each([
  ["the same rejection", {}, () => ({ status: 500, body: "bad" }), "poison"],
  ["a response that varies", {}, (at) => ({ status: 500, body: String(at) }), "retries_exhausted"],
  ["a 503", {}, () => ({ status: 503 }), "retries_exhausted"],
  ["a timeout", {}, () => ({}), "retries_exhausted"],
  ["the rule turned off", { poison_detection: false }, () => ({ status: 500 }), "retries_exhausted"],
  ["strict ordering", { ordering: "strict" }, () => ({ status: 500 }), "retries_exhausted"],
])("beside events that succeed, an event that meets %s", (_case, overrides, reject, nextState) => {
  const events = [{ at: 0, chain: "key" }, { at: 10 * MINUTE }];
  const answer = (at, { chain }) => (chain ? reject(at) : { status: 200 });
  const last = simulate({ events, answer, config: { ...DEFAULTS, ...overrides } }).ended.at(-1);
  expect(last.nextState).toBe(nextState);
  expect(last.after).toBeGreaterThan(HOUR);
});

test("a receiver that rejects a random half of its events delays none of the rest", () => {
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 200, maxLength: 200 }), (rejections) => {
      const events = [true, false, ...rejections].map((rejected, n) => ({ at: n * 100, rejected }));
      const answer = (_at, { rejected }) => ({ status: rejected ? 500 : 200 });
      const config = { ...DEFAULTS, retry_policy: { schedule_ms: [] } };
      const delays = simulate({ events, answer, config, hours: 1 }).ended.map(({ after, at }) => after - at);
      expect(Math.max(...delays)).toBe(50);
    }),
    { seed: 50, numRuns: 30 },
  );
});

test("retry delays follow the policy, within 20% either way", () => {
  const delays = (policy, random) =>
    Array.from({ length: 60 }, (_, spent) => retryDelayMs(policy, spent, random)).filter(Boolean);
  const backoff = { max_attempts: 5, initial_delay_ms: 100, max_delay_ms: 500 };
  expect(delays(backoff, 0.5)).toEqual([100, 200, 400, 500]);
  expect(delays(backoff, 0)).toEqual([80, 160, 320, 400]);
  expect(delays({ schedule_ms: [1000] }, 1)).toEqual([1200]);
  expect(delays({ on_client_error: "fail" }, 0).reduce((a, b) => a + b)).toBeGreaterThan(72 * HOUR);
});

test("no period holds more requests than the burst and the rate allow", () => {
  const limit = fc.record({
    per_second: fc.constantFrom(0.2, 1, 7, 500),
    burst: fc.integer({ min: 1, max: 20 }),
  });
  fc.assert(
    fc.property(limit, fc.array(fc.nat(300), { minLength: 50, maxLength: 50 }), (rate_limit, pauses) => {
      const [state, config] = [restoreLaneState(null, 0, START), { ...DEFAULTS, rate_limit }];
      let now = START;
      const starts = pauses.map((pause) => {
        takeToken(state, config, (now = nextStartAt(state, config, now + pause)));
        return now;
      });
      const excess = starts.flatMap((from, i) =>
        starts.slice(i).map((to, n) => n + 1 - ((to - from) * rate_limit.per_second) / 1000),
      );
      expect(Math.max(...excess)).toBeLessThanOrEqual(rate_limit.burst + 1e-6);
    }),
    { seed: 7 },
  );
});

test.each([
  ["3", 3000],
  [" 0.5 ", 500],
  ["Fri, 01 Jan 2027 00:00:10 GMT", 10_000],
  ["Friday, 01-Jan-27 00:00:10 GMT", 10_000],
  ["Fri Jan  1 00:00:10 2027", 10_000],
  ["Thu, 31 Dec 2026 00:00:00 GMT", 0],
  ["999999999", HOUR],
  ["-5", 0],
  ["soon 2099", 0],
])("Retry-After %j is %i ms", (header, ms) => {
  expect(retryAfterMs(header, START)).toBe(ms);
});

test("the backoff after an internal failure ends when the clock is set back, and not otherwise", () => {
  const state = restoreLaneState(null, 0, START);
  const result = { delivery: { retriesSpent: 0 }, startedAt: START, response: null, isInternalFailure: true };
  classifyAttempt(state, DEFAULTS, result, START, 0.5);
  correctFutureTimes(state, START);
  expect(nextStartAt(state, DEFAULTS, START)).toBe(START + 1000);
  correctFutureTimes(state, START - HOUR);
  expect(nextStartAt(state, DEFAULTS, START - HOUR)).toBe(START - HOUR);
});

test("the circuit breaker goes from closed to open to half-open, and a probe reopens or closes it", () => {
  const state = restoreLaneState(null, 0, START);
  const config = { ...DEFAULTS, circuit_breaker: { failures: 2, cooldown_ms: 1000 } };
  function statusAfter(status, now) {
    const delivery = { eventType: "a", chain: null, attempts: 0, retriesSpent: 0 };
    const result = {
      delivery,
      isProbe: Boolean(state.open),
      startedAt: now,
      response: { status, headers: {} },
    };
    classifyAttempt(state, config, result, now, 0.5);
    return breakerStatusOf(state, now);
  }
  expect([statusAfter(503, 0), statusAfter(503, 0)]).toEqual(["closed", "open"]);
  expect([999, 1000].map((now) => breakerStatusOf(state, now))).toEqual(["open", "half-open"]);
  expect(statusAfter(503, 1000)).toBe("open");
  expect([2999, 3000].map((now) => breakerStatusOf(state, now))).toEqual(["open", "half-open"]);
  expect(breakerStatusOf(restoreLaneState(storedLaneState(state), 1, 1500), 1500)).toBe("half-open");
  expect(statusAfter(200, 3000)).toBe("closed");
});

test("a lane's state is loaded and saved under the keys that earlier releases use", () => {
  const common = { failures: 1, failedTypes: ["a"], heldUntil: 9, open: { until: 5, cooldownMs: 1 } };
  const stored = {
    ...common,
    ...{ mends: 2, mendsAtFailure: 1, refusedTypes: ["b"], pickyAt: 3, gaveUp: true },
    ...{ ownOutage: { since: 4, retryAt: 5 }, spellSince: 7, spellUntil: 8, freeBeforeSpell: 6 },
  };
  const state = restoreLaneState(stored, 2, START);
  expect(state).toEqual({
    ...common,
    resetCount: 2,
    resetCountAtFailure: 1,
    rejectedTypes: ["b"],
    partialFailureAt: 3,
    autoDisabled: true,
    internalOutage: { since: 4, retryAt: 5 },
    throttledSince: 7,
    throttledUntil: 8,
    previouslyThrottledUntil: 6,
  });
  expect(storedLaneState(state)).toEqual(stored);
});
