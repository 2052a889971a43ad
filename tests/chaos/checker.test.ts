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
  taken: true,
  ...fields,
});
const fault = (kind, at, endedAt = at + 100) => ({ kind, at, endedAt });

/** The ids in each kind of breach that was found. Unless told otherwise, what arrived is what was published. */
function breachesIn(arrivals, { published, faults = [], ...promised } = {}) {
  published ??= [...new Set(arrivals.map(({ id }) => id))].map((id) => event(id));
  const endpoints = [{ name: "hooks", tenant: "acme", concurrency: 10, ...promised }];
  const { breaches } = check({ endpoints, published, arrivals, faults }, 1000);
  const found = Object.entries(breaches).filter(([, cases]) => cases.length > 0);
  return Object.fromEntries(found.map(([kind, cases]) => [kind, cases.map(({ id }) => id)]));
}

test("an event is lost if it never arrived, or was only ever refused", () => {
  const published = ["a", "b", "c"].map((id) => event(id));
  const arrivals = [arrival("a", 10), arrival("b", 20, { taken: false })];
  expect(breachesIn(arrivals, { published })).toEqual({ lost: ["b", "c"] });
});

test("each endpoint of a tenant is owed its own copy", () => {
  const endpoints = ["hooks", "other"].map((name) => ({ name, tenant: "acme", concurrency: 1 }));
  const logs = { endpoints, published: [event("a")], arrivals: [arrival("a", 10)], faults: [] };
  expect(check(logs, 1000)).toMatchObject({ deliveries: 2, breaches: { lost: [{ endpoint: "other" }] } });
});

test("another tenant's event, changed bytes and a bad signature are each reported", () => {
  const published = [event("a", { tenant: "rival" }), event("b"), event("c")];
  const arrivals = [arrival("a", 1), arrival("b", 2, { digest: "new" }), arrival("c", 3, { signed: false })];
  expect(breachesIn(arrivals, { published })).toEqual({ stray: ["a"], bytes: ["b"], signature: ["c"] });
});

describe("repeats", () => {
  const twice = [arrival("a", 5000), arrival("a", 30_000)];

  test("a retry after a failure is none", () => {
    expect(breachesIn([arrival("a", 10, { taken: false }), arrival("a", 500)])).toEqual({});
  });

  test.each([
    ["a kill while it was in flight", [fault("worker SIGKILL", 5005)]],
    ["a freeze before it could be recorded", [fault("worker SIGSTOP", 6000)]],
    [
      "a kill while Postgres was away",
      [fault("Postgres frozen", 5500, 12_000), fault("worker SIGKILL", 12_900)],
    ],
  ])("are explained by %s", (_name, faults) => {
    expect(breachesIn(twice, { faults })).toEqual({});
  });

  test.each([
    ["nothing", []],
    ["a kill before it left", [fault("worker SIGKILL", 4999)]],
    ["a kill after it should have been recorded", [fault("worker SIGKILL", 6011)]],
    ["an outage that came too late", [fault("Postgres frozen", 6500, 12_000), fault("worker SIGKILL", 7000)]],
    ["a clean stop", [fault("worker SIGTERM", 5005)]],
    ["other faults", ["web SIGKILL", "Redis killed", "Postgres crashed"].map((kind) => fault(kind, 5005))],
  ])("are not explained by %s", (_name, faults) => {
    expect(breachesIn(twice, { faults })).toEqual({ repeat: ["a"] });
  });

  test("a kill explains neither a repeat before it nor a second one after it", () => {
    const faults = [fault("worker SIGKILL", 5500)];
    expect(breachesIn([arrival("a", 5000), arrival("a", 5100)], { faults })).toEqual({ repeat: ["a"] });
    expect(breachesIn([...twice, arrival("a", 31_000)], { faults })).toEqual({ repeat: ["a"] });
  });
});

describe("order", () => {
  const published = [event("a", { key: "k" }), event("b", { key: "k" })];

  test.each([
    ["before its predecessor", [arrival("b", 100), arrival("a", 200)]],
    ["while its predecessor is open", [arrival("a", 100), arrival("b", 105)]],
    [
      "before its predecessor's retry",
      [arrival("a", 0, { taken: false }), arrival("b", 50), arrival("a", 99)],
    ],
  ])("is breached by an event that comes %s", (_name, arrivals) => {
    expect(breachesIn(arrivals, { published })).toEqual({ order: ["b"] });
  });

  test("binds neither different keys nor unkeyed events", () => {
    const published = [event("a", { key: "k" }), event("b", { key: "l" }), event("c"), event("d")];
    const backwards = ["d", "c", "b", "a"].map((id, n) => arrival(id, 100 * n));
    expect(breachesIn(backwards, { published })).toEqual({});
  });

  test("allows a late copy only from a worker that began it before it froze", () => {
    const arrivals = [arrival("a", 12_000), arrival("b", 12_100), arrival("a", 15_000, { stampedAt: 1000 })];
    expect(breachesIn(arrivals, { published, faults: [fault("worker SIGSTOP", 1500, 15_000)] })).toEqual({});
    expect(breachesIn(arrivals, { published })).toEqual({ repeat: ["a"], order: ["b"] });
  });
});

describe("limits", () => {
  const at = (times) => times.map((time, n) => arrival(`e${n}`, time, { endedAt: time + 0.5 }));
  const limited = { concurrency: 1, rate: { per_second: 10, burst: 2 } };

  test("one request more than the concurrency is a breach", () => {
    const arrivals = [arrival("a", 0), arrival("b", 5), arrival("c", 9), arrival("d", 15)];
    expect(breachesIn(arrivals, { concurrency: 3 })).toEqual({});
    expect(breachesIn(arrivals, { concurrency: 2 })).toEqual({ concurrency: ["c"] });
  });

  test("what a frozen worker had begun does not count, but what it begins on waking does", () => {
    const setting = { concurrency: 1, faults: [fault("worker SIGSTOP", 1500, 15_000)] };
    const beside = (stampedAt) => [arrival("a", 15_000), arrival("b", 15_001, { stampedAt })];
    expect(breachesIn(beside(1000), setting)).toEqual({});
    expect(breachesIn(beside(15_000), setting)).toEqual({ concurrency: ["b"] });
  });

  test("a burst may be exceeded by the concurrency and no more, however long the quiet before it", () => {
    expect(breachesIn(at([0, 60_000, 60_001, 60_002, 60_003]), limited)).toEqual({ rate: ["e4"] });
  });

  test("the rate passes, and 5% more does not", () => {
    const every = (ms) => at(Array.from({ length: 100 }, (_, n) => n * ms));
    expect(breachesIn(every(100), limited)).toEqual({});
    expect(Object.keys(breachesIn(every(95), limited))).toEqual(["rate"]);
  });
});

describe("batches", () => {
  const published = [event("a", { key: "k" }), event("b", { key: "k" })];
  const setting = { published, concurrency: 1, batch: { max_events: 2, max_bytes: 1000 } };
  const batch = (ids, at, { bytes = 100, ...fields } = {}) =>
    ids.map((id, place) =>
      arrival(id, at, { batch: { serial: at, place, events: ids.length, bytes }, ...fields }),
    );
  const refused = batch(["a", "b"], 0, { taken: false });

  test.each([
    ["one request, in order", batch(["a", "b"], 0), {}],
    ["a refused one that comes again in parts", [...refused, ...batch(["a"], 50), ...batch(["b"], 99)], {}],
    ["the wrong order inside", batch(["b", "a"], 0), { order: ["b"] }],
    ["parts in the wrong order", [...refused, ...batch(["b"], 50), ...batch(["a"], 99)], { order: ["b"] }],
    ["too many bytes", batch(["a", "b"], 0, { bytes: 1001 }), { batch: ["a"] }],
    ["too many events", batch(["a", "b", "c"], 0), { batch: ["a"], stray: ["c"] }],
    ["a request that is no batch", [arrival("a", 0), ...batch(["b"], 50, { bytes: 5000 })], { batch: ["a"] }],
  ])("%s", (_name, arrivals, breaches) => {
    expect(breachesIn(arrivals, setting)).toEqual(breaches);
  });
});

describe("pulls", () => {
  const pulled = (at, taken) => arrival("a", at, { taken, leasedUntil: at + 2000 });

  test("an event may come again once its lease has run out, and no sooner", () => {
    expect(breachesIn([pulled(0, false), pulled(2000, true)])).toEqual({});
    expect(breachesIn([pulled(0, false), pulled(1999, true)])).toEqual({ lease: ["a"] });
  });

  test("not even a killed worker explains a repeat after an ack", () => {
    const faults = [fault("worker SIGKILL", 5005)];
    expect(breachesIn([pulled(5000, true), pulled(9000, true)], { faults })).toEqual({ repeat: ["a"] });
  });
});
