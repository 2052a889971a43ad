import fc from "fast-check";
import { expect, test } from "vitest";
import { configPatch, configValues } from "@/components/endpoints/settings/config-values";
import { formatDelays, parseDelays } from "@/components/endpoints/settings/durations";
import { headersPatch } from "@/components/endpoints/settings/header-rows";
import { conditionsOf, filterTextOf, operandOf, problemOf } from "@/components/subscriptions/conditions";
import { fieldPathsOf } from "@/components/subscriptions/fields";
import { DEFAULT_DELIVERY_CONFIG as DEFAULTS } from "@/lib/contract/schemas/endpoint-config";
import { compileFilter } from "@/lib/pipeline/publish/filters/filter";
import { filterSubjectOf } from "@/lib/pipeline/publish/routing/match-routes";
import { RawJson } from "@/sdk";

test("whatever filter the builder shows, it writes back with the same meaning", () => {
  const value = fc.constantFrom(
    1,
    2,
    "1",
    "a",
    " a",
    "a,b",
    "a\nb",
    "",
    "true",
    '"',
    true,
    null,
    [],
    [1, "a,b"],
    [[1]],
    { a: 1 },
  );
  const operator = fc.constantFrom("eq", "ne", "gt", "lte", "in", "nin", "regex", "exists");
  const comparison = fc.oneof(
    fc.record({ field: fc.constant("data"), operator, value }),
    fc.record({ data: fc.oneof(value, fc.dictionary(operator, value, { maxKeys: 2 })) }),
  );
  const list = fc.array(comparison, { maxLength: 2 });
  const filter = fc.oneof(
    comparison,
    fc.record({ all: list }),
    fc.record({ any: list }),
    fc.record({ not: comparison }),
  );
  const subjects = [...new Set(fc.sample(value, { seed: 1, numRuns: 200 }))].map((data) =>
    filterSubjectOf({ type: "a", data: new RawJson(JSON.stringify(data)) }),
  );
  const results = (text) => {
    try {
      return subjects.map(compileFilter(new RawJson(text || "{}")));
    } catch {
      return "rejected";
    }
  };
  const shown = fc
    .sample(filter, { seed: 1, numRuns: 2000 })
    .map((each) => JSON.stringify(each))
    .filter(conditionsOf);
  expect(shown.length).toBeGreaterThan(500);
  for (const text of shown) expect(results(filterTextOf(conditionsOf(text))), text).toEqual(results(text));
});

test.each([
  ["eq", "EUR ", '"EUR"'],
  ["eq", "820982911946154508", "820982911946154508"],
  ["eq", "007", '"007"'],
  ["gte", "1,000", "1000"],
  ["eq", " -1,234,567.50", "-1234567.50"],
  ["eq", '"1,000"', '"1,000"'],
  ["regex", "1", '"1"'],
  ["in", 'EUR, 5, "a, b",', '["EUR",5,"a, b"]'],
])("%s %s is read as %s", (operator, value, json) => {
  expect(operandOf({ field: "data", operator, value }).text).toBe(json);
});

test("a value that is empty or could be read in two ways is refused", () => {
  const isRefused = ([operator, value]) => problemOf({ field: "data", operator, value }) !== undefined;
  const refused = [
    ["eq", " "],
    ["regex", ""],
    ["in", ","],
    ["in", "1,000, 2,000"],
    ["eq", "1,5"],
    ["gt", "1 000"],
    ["gt", "$5"],
  ];
  const accepted = [
    ["eq", '""'],
    ["exists", ""],
    ["in", "1,2"],
    ["in", '"1,000", 5'],
    ["eq", "1.2.3"],
    ["gt", "2026-01-01"],
  ];
  expect(refused.filter(isRefused)).toEqual(refused);
  expect(accepted.filter(isRefused)).toEqual([]);
});

test("every field that the builder suggests finds its value in the sample", () => {
  const data = new RawJson(
    '{"Item.State": 1, "labels": ["ui"], "items": [{"a[b]": 1}], "": 1, "*": 1, "a ": 1}',
  );
  const fields = fieldPathsOf(data);
  expect(fields).toEqual(
    expect.arrayContaining(['data["Item.State"]', "data.labels[*]", 'data.items[*]["a[b]"]']),
  );
  for (const field of fields) {
    const text = filterTextOf({ join: "all", list: [{ field, operator: "exists", value: "" }] });
    expect(compileFilter(new RawJson(text))(filterSubjectOf({ type: "a", data })), field).toBe(true);
  }
});

test("retry delays round-trip exactly, and ambiguous input is rejected", () => {
  const delays = [100, 1500, 90_000, 86_400_000];
  expect(parseDelays(formatDelays(delays))).toEqual(delays);
  expect(parseDelays("5s,2 MIN, 1.5h,\n")).toEqual([5000, 120_000, 5_400_000]);
  for (const text of ["5", "1,5 h", "1h 30m", "-5s", "5 months"])
    expect(parseDelays(text), text).toBeUndefined();
});

const CUSTOM = {
  ...DEFAULTS,
  rate_limit: { per_second: 5, burst: 9 },
  retry_policy: { schedule_ms: [] },
  circuit_breaker: false,
};
const OPERATOR_DEFAULTS = {
  ...DEFAULTS,
  retry_policy: { schedule_ms: [1000] },
  circuit_breaker: { failures: 9, cooldown_ms: 700 },
};

test.each([
  [DEFAULTS, CUSTOM, {}, {}],
  [DEFAULTS, CUSTOM, { "rate_limit.burst": "" }, { rate_limit: { per_second: 5, burst: null } }],
  [DEFAULTS, CUSTOM, { "rate_limit.burst": "", "rate_limit.per_second": "" }, { rate_limit: null }],
  [
    DEFAULTS,
    CUSTOM,
    { "retry_policy.timing": "default", "circuit_breaker.state": "on" },
    { retry_policy: null, circuit_breaker: null },
  ],
  [
    DEFAULTS,
    CUSTOM,
    { "retry_policy.timing": "default", "retry_policy.on_client_error": "fail" },
    { retry_policy: { schedule_ms: null, on_client_error: "fail" } },
  ],
  [
    DEFAULTS,
    DEFAULTS,
    { "retry_policy.schedule_ms": "hidden", timeout_ms: "20,000" },
    { timeout_ms: 20_000 },
  ],
  [
    DEFAULTS,
    DEFAULTS,
    { "retry_policy.on_client_error": "fail" },
    { retry_policy: { on_client_error: "fail" } },
  ],
  [
    OPERATOR_DEFAULTS,
    OPERATOR_DEFAULTS,
    { "retry_policy.on_client_error": "fail" },
    { retry_policy: { on_client_error: "fail" } },
  ],
  [
    OPERATOR_DEFAULTS,
    OPERATOR_DEFAULTS,
    { "circuit_breaker.failures": "2" },
    { circuit_breaker: { failures: 2, cooldown_ms: 700 } },
  ],
])("edits %# produce a minimal patch", (defaults, config, edits, patch) => {
  const saved = configValues(config, defaults);
  const edited = Object.fromEntries(Object.entries(edits).map(([name, text]) => [`config.${name}`, text]));
  expect(configPatch({ ...saved, ...edited }, saved, defaults)).toEqual(patch);
});

test("a number with a unit or a decimal comma, and a duplicate header, are rejected", () => {
  const saved = configValues(DEFAULTS, DEFAULTS);
  for (const text of ["5 s", "0,500", "1,5"]) {
    expect(() => configPatch({ ...saved, "config.timeout_ms": text }, saved, DEFAULTS)).toThrow(
      /^config.timeout_ms/,
    );
  }
  const rows = [
    { name: "X-A", value: undefined, stored: true },
    { name: "x-a ", value: "b", stored: false },
  ];
  expect(() => headersPatch(rows, ["X-A"])).toThrow(/twice/);
});
