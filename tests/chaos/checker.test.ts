import { describe, expect, test } from "vitest";
import { check } from "@/bench/chaos/checker/check";

const event = (id, fields) => ({ id, tenant: "acme", digest: "same", sentAt: 0, acceptedAt: 1, ...fields });
const arrival = (id, at, fields) => ({
  endpoint: "hooks",
  id,
  digest: "same",
  signed: true,
  stampedAt: at - (at % 1000),
  at,
  endedAt: at + 10,
  accepted: true,
  ...fields,
});
const fault = (kind, at, endedAt = at + 100) => ({ kind, at, endedAt });

/** The ids in each kind of violation that was found. By default, what arrived is what was published. */
function violationsIn(arrivals, { published, faults = [], ...guarantees } = {}) {
  published ??= [...new Set(arrivals.map(({ id }) => id))].map((id) => event(id));
  const endpoints = [{ name: "hooks", tenant: "acme", concurrency: 10, ...guarantees }];
  const { violations } = check({ endpoints, published, arrivals, faults }, 1000);
  const found = Object.entries(violations).filter(([, cases]) => cases.length > 0);
  return Object.fromEntries(found.map(([kind, cases]) => [kind, cases.map(({ id }) => id)]));
}

test("an event is lost if it never arrived, or was always rejected", () => {
  const published = ["a", "b", "c"].map((id) => event(id));
  const arrivals = [arrival("a", 10), arrival("b", 20, { accepted: false })];
  expect(violationsIn(arrivals, { published })).toEqual({ lost: ["b", "c"] });
});

test("each endpoint of a tenant must get its own copy", () => {
  const endpoints = ["hooks", "other"].map((name) => ({ name, tenant: "acme", concurrency: 1 }));
  const logs = { endpoints, published: [event("a")], arrivals: [arrival("a", 10)], faults: [] };
  expect(check(logs, 1000)).toMatchObject({ deliveries: 2, violations: { lost: [{ endpoint: "other" }] } });
});

test("another tenant's event, changed bytes and a bad signature are each reported", () => {
  const published = [event("a", { tenant: "rival" }), event("b"), event("c")];
  const arrivals = [arrival("a", 1), arrival("b", 2, { digest: "new" }), arrival("c", 3, { signed: false })];
  expect(violationsIn(arrivals, { published })).toEqual({ stray: ["a"], bytes: ["b"], signature: ["c"] });
});

describe("duplicates", () => {
  const twice = [arrival("a", 5000), arrival("a", 30_000)];

  test("a retry after a failure is not a duplicate", () => {
    expect(violationsIn([arrival("a", 10, { accepted: false }), arrival("a", 500)])).toEqual({});
  });

  test.each([
    ["a kill while it was in flight", [fault("worker SIGKILL", 5005)]],
    ["a freeze before it could be recorded", [fault("worker SIGSTOP", 6000)]],
    [
      "a kill while Postgres was unavailable",
      [fault("Postgres frozen", 5500, 12_000), fault("worker SIGKILL", 12_900)],
    ],
  ])("are explained by %s", (_name, faults) => {
    expect(violationsIn(twice, { faults })).toEqual({});
  });

  test.each([
    ["nothing", []],
    ["a kill before it left", [fault("worker SIGKILL", 4999)]],
    ["a kill after it should have been recorded", [fault("worker SIGKILL", 6011)]],
    ["an outage that came too late", [fault("Postgres frozen", 6500, 12_000), fault("worker SIGKILL", 7000)]],
    ["a clean stop", [fault("worker SIGTERM", 5005)]],
    ["other faults", ["web SIGKILL", "Redis killed", "Postgres crashed"].map((kind) => fault(kind, 5005))],
  ])("are not explained by %s", (_name, faults) => {
    expect(violationsIn(twice, { faults })).toEqual({ repeat: ["a"] });
  });

  test("a kill explains neither a duplicate before it nor a second duplicate after it", () => {
    const faults = [fault("worker SIGKILL", 5500)];
    expect(violationsIn([arrival("a", 5000), arrival("a", 5100)], { faults })).toEqual({ repeat: ["a"] });
    expect(violationsIn([...twice, arrival("a", 31_000)], { faults })).toEqual({ repeat: ["a"] });
  });
});

describe("order", () => {
  const published = [event("a", { key: "k" }), event("b", { key: "k" })];

  test.each([
    ["before its predecessor", [arrival("b", 100), arrival("a", 200)]],
    ["while its predecessor is open", [arrival("a", 100), arrival("b", 105)]],
    [
      "before its predecessor's retry",
      [arrival("a", 0, { accepted: false }), arrival("b", 50), arrival("a", 99)],
    ],
  ])("is violated by an event that comes %s", (_name, arrivals) => {
    expect(violationsIn(arrivals, { published })).toEqual({ order: ["b"] });
  });

  test("applies to neither different keys nor unkeyed events", () => {
    const published = [event("a", { key: "k" }), event("b", { key: "l" }), event("c"), event("d")];
    const backwards = ["d", "c", "b", "a"].map((id, n) => arrival(id, 100 * n));
    expect(violationsIn(backwards, { published })).toEqual({});
  });

  test("allows a late copy only from a worker that began it before it froze", () => {
    const arrivals = [arrival("a", 12_000), arrival("b", 12_100), arrival("a", 15_000, { stampedAt: 1000 })];
    expect(violationsIn(arrivals, { published, faults: [fault("worker SIGSTOP", 1500, 15_000)] })).toEqual(
      {},
    );
    expect(violationsIn(arrivals, { published })).toEqual({ repeat: ["a"], order: ["b"] });
  });
});

describe("limits", () => {
  const at = (times) => times.map((time, n) => arrival(`e${n}`, time, { endedAt: time + 0.5 }));
  const limited = { concurrency: 1, rate: { per_second: 10, burst: 2 } };

  test("one request more than the concurrency is a violation", () => {
    const arrivals = [arrival("a", 0), arrival("b", 5), arrival("c", 9), arrival("d", 15)];
    expect(violationsIn(arrivals, { concurrency: 3 })).toEqual({});
    expect(violationsIn(arrivals, { concurrency: 2 })).toEqual({ concurrency: ["c"] });
  });

  test("what a frozen worker had begun does not count, but what it begins on waking does", () => {
    const setting = { concurrency: 1, faults: [fault("worker SIGSTOP", 1500, 15_000)] };
    const beside = (stampedAt) => [arrival("a", 15_000), arrival("b", 15_001, { stampedAt })];
    expect(violationsIn(beside(1000), setting)).toEqual({});
    expect(violationsIn(beside(15_000), setting)).toEqual({ concurrency: ["b"] });
  });

  test("a burst may be exceeded by the concurrency and no more, however long the quiet before it", () => {
    expect(violationsIn(at([0, 60_000, 60_001, 60_002, 60_003]), limited)).toEqual({ rate: ["e4"] });
  });

  test("the rate passes, and 5% more does not", () => {
    const every = (ms) => at(Array.from({ length: 100 }, (_, n) => n * ms));
    expect(violationsIn(every(100), limited)).toEqual({});
    expect(Object.keys(violationsIn(every(95), limited))).toEqual(["rate"]);
  });
});

describe("batches", () => {
  const published = [event("a", { key: "k" }), event("b", { key: "k" })];
  const setting = { published, concurrency: 1, batch: { max_events: 2, max_bytes: 1000 } };
  const batch = (ids, at, { bytes = 100, ...fields } = {}) =>
    ids.map((id, position) =>
      arrival(id, at, { batch: { serial: at, position, events: ids.length, bytes }, ...fields }),
    );
  const rejected = batch(["a", "b"], 0, { accepted: false });

  test.each([
    ["one request, in order", batch(["a", "b"], 0), {}],
    [
      "a rejected batch that comes again in parts",
      [...rejected, ...batch(["a"], 50), ...batch(["b"], 99)],
      {},
    ],
    ["the wrong order inside", batch(["b", "a"], 0), { order: ["b"] }],
    ["parts in the wrong order", [...rejected, ...batch(["b"], 50), ...batch(["a"], 99)], { order: ["b"] }],
    ["too many bytes", batch(["a", "b"], 0, { bytes: 1001 }), { batch: ["a"] }],
    ["too many events", batch(["a", "b", "c"], 0), { batch: ["a"], stray: ["c"] }],
    [
      "a request that is not a batch",
      [arrival("a", 0), ...batch(["b"], 50, { bytes: 5000 })],
      { batch: ["a"] },
    ],
  ])("%s", (_name, arrivals, violations) => {
    expect(violationsIn(arrivals, setting)).toEqual(violations);
  });
});

describe("pulls", () => {
  const pulled = (at, accepted) => arrival("a", at, { accepted, leasedUntil: at + 2000 });

  test("an event may come again once its lease has expired, and no sooner", () => {
    expect(violationsIn([pulled(0, false), pulled(2000, true)])).toEqual({});
    expect(violationsIn([pulled(0, false), pulled(1999, true)])).toEqual({ lease: ["a"] });
  });

  test("not even a killed worker explains a duplicate after an ack", () => {
    const faults = [fault("worker SIGKILL", 5005)];
    expect(violationsIn([pulled(5000, true), pulled(9000, true)], { faults })).toEqual({ repeat: ["a"] });
  });
});
