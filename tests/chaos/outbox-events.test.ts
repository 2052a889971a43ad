import { expect, test } from "vitest";
import { check } from "@/bench/chaos/checker/check";

/** Two rows of one key, and the `[id, digest]` of what arrived, in order. Returns the ids in each kind of violation. */
function violationsIn(...arrived) {
  const published = ["one", "two"].map((digest) => ({
    id: `row ${digest}`,
    viaOutbox: true,
    tenant: "acme",
    key: "k",
    digest,
  }));
  const arrivals = arrived.map(([id, digest], n) => {
    const at = 100 * n;
    return {
      endpoint: "hooks",
      id,
      digest,
      signed: true,
      stampedAt: 0,
      at,
      endedAt: at + 10,
      accepted: true,
    };
  });
  const endpoints = [{ name: "hooks", tenant: "acme", concurrency: 10 }];
  const { violations } = check({ endpoints, published, arrivals, faults: [] }, 1000);
  const found = Object.entries(violations).filter(([, cases]) => cases.length > 0);
  return Object.fromEntries(found.map(([kind, cases]) => [kind, cases.map(({ id }) => id)]));
}

test("each outbox row must become one event, with its bytes and in its key's order", () => {
  expect(violationsIn(["a", "one"], ["b", "two"])).toEqual({});
  expect(violationsIn(["a", "one"])).toEqual({ lost: ["row two"] });
  expect(violationsIn(["a", "one"], ["b", "two"], ["c", "two"])).toEqual({ stray: ["c"] });
  expect(violationsIn(["a", "one"], ["b", "changed"])).toEqual({ lost: ["row two"], stray: ["b"] });
  expect(violationsIn(["b", "two"], ["a", "one"])).toEqual({ order: ["b"] });
});
