import { describe, expect, test } from "vitest";
import { runInPool } from "@/lib/pipeline/publish/validation/pool";
import { RawJson } from "@/sdk";
import { expectInvalid, refusal, times } from "@/tests/api/helpers";
import { useProduct } from "@/tests/support";
import { AMOUNT, newType, TOTAL } from "./support";

const product = useProduct({ webs: 2, workers: 0 });
const setUp = (schemas, fields) => newType(product, schemas, fields);

const CLOSED = { unevaluatedProperties: false };
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const LONG_ENUM = { items: { enum: Array.from({ length: 20_000 }, (_, n) => [n]) } };
const lastOptions = (count) => Array(count).fill([19_999]);

const longPatterns = (length) => Array.from({ length }, (_, n) => ({ pattern: `^${n}-[a-z]{1000}$` }));

/** Publishes repeatedly until `slow` settles, and returns how many publishes succeeded by then, up to three. */
async function countDuring(slow, publish) {
  let [count, isOver] = [0, false];
  const end = slow.finally(() => (isOver = true));
  for (; !isOver && count < 3; count++) await publish();
  await end;
  return count;
}

function validateInPool(
  data,
  schemas,
  { tenant = "a", eventType = "a", timeoutMs = 60_000, bytes = data.length, deadline } = {},
) {
  const texts = schemas.map((schema) => JSON.stringify(schema));
  const events = [{ field: "data", data, schemas: texts.map((text) => ({ hash: text, text })) }];
  return runInPool({
    entry: "validation-thread",
    tenant,
    eventType,
    input: { events, timeoutMs },
    bytes,
    deadline,
  });
}

test("a check that waits past its deadline behind a slow one is rejected with a 429", async () => {
  await validateInPool("1", [true]);
  const slow = validateInPool(JSON.stringify(lastOptions(100_000)), [LONG_ENUM], { timeoutMs: 300 });
  const waiting = validateInPool("1", [true], { deadline: process.hrtime.bigint() + 100_000_000n });
  await expect(waiting).rejects.toMatchObject({ code: "rate_limited" });
  expect(await slow).toBeUndefined();
  expect(await validateInPool("1", [true], { deadline: process.hrtime.bigint() * 2n })).toEqual([]);
});

test("the next publish on any process obeys each change", async () => {
  const { name, put, publish, eventTypes } = await setUp({ 1: AMOUNT });
  await publish({});
  await eventTypes.put({ name, validate: true });
  await expectInvalid(publish({}), "data.amount", /requires/);
  await expectInvalid(publish({ amount: 1 }, { version: "2" }), "version", /"1"/);
  await put("2", TOTAL);
  await publish({ total: "1" }, { version: "2" });
  await publish({ amount: 1 });
  await expectInvalid(publish({ amount: 1 }, { version: "2" }), "data.total");
  await put("1", { ...AMOUNT, additionalProperties: false, $async: true });
  await expectInvalid(publish({ amount: 1, more: 1 }, { version: "1" }), "data.more", /no such field/);
  await eventTypes.put({ name, validate: false });
  await publish({});
});

test("a batch is rejected whole, with the path, and so is a broadcast", async () => {
  const lines = { properties: { "a/b": { items: { pattern: "^\\d+$" } }, code: { pattern: "^[a-z]+$" } } };
  const { tenant, name } = await setUp({ 1: lines }, { validate: true });
  const events = [{}, { type: name, data: { code: "x" } }, { type: name, data: { "a/b": ["1", "x"] } }];
  await expectInvalid(
    tenant.publishMany(3, (n) => events[n]),
    "events.2.data.a/b.1",
    /pattern/,
  );
  expect((await product.admin.events.list({ tenant: tenant.id })).data).toEqual([]);
  await expectInvalid(product.admin.broadcasts.create({ type: name, data: { code: "1" } }), "data.code");
});

test("a pattern that would backtrack for years finishes", async () => {
  const { publish } = await setUp({ 1: { pattern: "^(a+)+$" } }, { validate: true });
  await expectInvalid(publish(`${"a".repeat(50_000)}!`), "data", /must match pattern/);
});

test.each([
  ["allOf", "x"],
  ["anyOf", ""],
])("an exponential %s exceeds the step limit, and a shallow schema is validated", async (keyword, data) => {
  const nested = (depth) => {
    const level = (_, n) => ({ [keyword]: [0, 1].map(() => ({ $ref: `#/$defs/${n + 1}` })) });
    const $defs = { ...Array.from({ length: depth }, level), [depth]: { minLength: 1 } };
    return { if: { type: "string" }, then: { $ref: "#/$defs/0" }, $defs };
  };
  const { publish } = await setUp({ deep: nested(40), shallow: nested(10) }, { validate: true });
  await expectInvalid(publish(data, { version: "deep" }), "data", /follows a \$ref over 10,\d00 times/);
  await publish("x", { version: "shallow" });
  const { errors } = await refusal(publish("", { version: "shallow" }));
  expect([errors.length, errors[0].message]).toEqual([
    20,
    "The value must NOT have fewer than 1 characters.",
  ]);
});

test("a deep tree of tagged alternatives is checked, and a version that exceeds the step limit rejects nothing", async () => {
  const branch = (op) => ({ properties: { op: { const: op }, of: { $ref: "#" } } });
  const tagged = { oneOf: ["and", "or", "not", "any"].map(branch) };
  const untagged = { allOf: [0, 1].map(() => ({ properties: { of: { $ref: "#" } } })) };
  const { publish } = await setUp({ tagged, untagged }, { validate: true });
  const tree = (op) => Array.from({ length: 30 }).reduce((of) => ({ op: "and", of }), { op });
  await publish(tree("or"), { version: "tagged" });
  await publish(tree("or"));
  expect((await refusal(publish(tree("xor"), { version: "tagged" }))).status).toBe(422);
});

test("uniqueItems tells values apart as JSON Schema does, in an array of any length", async () => {
  const schema = { properties: { a: { uniqueItems: true }, b: { uniqueItems: false } } };
  const { publish } = await setUp({ 1: schema }, { validate: true });
  const different = '1, "1", [1], ["1"], "[1]", null, "null", 1e999, {}, [], [[]], {"1": 1}, [1, 2], [2, 1]';
  await publish(new RawJson(`{"a": [${different}], "b": [1, 1]}`));
  await publish({ a: Array.from({ length: 20_000 }, (_, n) => [n]) });
  for (const twins of ["0, -0.0", '{"x": [1], "y": 2}, {"y": 2, "x": [1.0]}']) {
    await expectInvalid(publish(new RawJson(`{"a": [true, ${twins}]}`)), "data.a", /1 and 2 are equal/);
  }
});

test.each([
  [{ prefixItems: [{ type: "string" }], contains: { const: "a" } }, ["a"], [], "data"],
  [{ prefixItems: [true, true, { type: "string" }], uniqueItems: true }, [1, 2], [1, 1], "data"],
  [{ $schema: DRAFT_7, items: [{ type: "string" }], contains: { const: "a" } }, ["a"], [], "data"],
  [{ items: { contains: { const: 1 } } }, [[1], [1]], [[1], []], "data.1"],
  [{ contains: { const: 1 }, minContains: 0, maxContains: 1 }, [], [1, 1], "data"],
  [
    { if: { required: ["a"] }, then: { properties: { a: true } }, patternProperties: { b: { const: 1 } } },
    { b: 1 },
    { b: 2 },
    "data.b",
  ],
  [{ if: { properties: { a: { const: 1 } } }, ...CLOSED }, { a: 1 }, { a: 2 }, "data.a"],
  [
    { if: { properties: { a: { const: 1 } } }, else: { required: ["a"] }, ...CLOSED },
    { a: 1 },
    { a: 2 },
    "data.a",
  ],
  [
    { properties: { a: true }, dependentSchemas: { b: { properties: { b: true } } }, ...CLOSED },
    { a: 1 },
    { c: 1 },
    "data.c",
  ],
  [{ anyOf: [{ patternProperties: { a: { const: 1 } } }, true], ...CLOSED }, { a: 1 }, { a: 2 }, "data.a"],
  [{ anyOf: [{ items: { const: 1 } }, true], unevaluatedItems: false }, [1, 1], [2], "data"],
])("%j accepts %j and rejects %j", async (schema, valid, invalid, field) => {
  const { publish } = await setUp({ 1: schema }, { validate: true });
  await publish(valid);
  await expectInvalid(publish(invalid), field);
});

test("a long event that is invalid everywhere gets one error, and may still match an older version", async () => {
  const listOf = (type) => ({ items: { $ref: "#/$defs/item" }, $defs: { item: { type } } });
  const { publish } = await setUp({ 1: listOf("integer"), 2: listOf("string") }, { validate: true });
  const data = Array(100_000).fill(1);
  await publish(data);
  await expectInvalid(publish(data, { version: "2" }), "data.0", /must be string/);
});

test("a check that times out fails its own publish, while another tenant's events of that type are stored", async () => {
  const { name, publish } = await setUp({ 1: LONG_ENUM }, { validate: true });
  const other = await product.newTenant();
  const publishOther = () => publish([[0]], { tenant: other.id });
  await times(2, (n) => (n ? publishOther() : publish([])));

  const timedOut = expectInvalid(publish(lastOptions(100_000)), "data", new RegExp(`${name} took over 2 s`));
  expect(await countDuring(timedOut, publishOther)).toBe(3);
  await publish([[0]]);
});

describe("the worker pool", () => {
  test.each([
    ["event type", (n) => ({ tenant: `slow${n}`, eventType: "slow" })],
    ["tenant", (n) => ({ tenant: "slow", eventType: `slow${n}` })],
  ])("keeps a thread free beside one slow %s", async (_name, keysOf) => {
    await times(3, (n) => validateInPool("1", [{}], { tenant: `t${n}`, eventType: `t${n}` }));
    const data = JSON.stringify(lastOptions(100_000));
    const slow = [0, 1, 2].map((n) =>
      validateInPool(data, [LONG_ENUM], { ...keysOf(n), timeoutMs: n < 2 ? 1500 : 10 }),
    );
    expect(await countDuring(Promise.race(slow), () => validateInPool("1", [{}]))).toBe(3);
    expect(await Promise.all(slow)).toEqual([undefined, undefined, undefined]);
  });

  test("runs a fast check while another type's patterns are compiled", async () => {
    const fast = () => validateInPool("1", [{}]);
    await fast();
    const slow = validateInPool("[]", [{ prefixItems: longPatterns(200) }], { eventType: "patterned" });
    expect(await countDuring(slow, fast)).toBe(3);
    expect(await slow).toEqual([]);
  });

  test("fails only the task that throws, and not the rest of its batch", async () => {
    expect(
      await Promise.allSettled(["not JSON", "1"].map((data) => validateInPool(data, [{}]))),
    ).toMatchObject([{ reason: { name: "SyntaxError" } }, { value: [] }]);
  });

  test("rate limits only the tenant and type that have over 32 MiB queued", async () => {
    const queued = [{ bytes: 33 * 2 ** 20 }, {}, { tenant: "b" }].map((task) =>
      validateInPool("1", [{}], task),
    );
    expect(await Promise.allSettled(queued)).toMatchObject([
      { value: [] },
      { reason: { status: 429, retryAfterS: 1 } },
      { value: [] },
    ]);
    expect(await validateInPool("1", [{}])).toEqual([]);
  });

  test("rebuilds a pattern that a timeout interrupted before the next check starts", async () => {
    // The character classes take about a second to compile, and the rest takes as long on a long text.
    const pattern = `(?i)^(.*a){900}$|^${"[\\x{100}-\\x{1e000}]".repeat(400)}|^b`;
    const validate = (text) => validateInPool(JSON.stringify(text), [{ pattern }], { timeoutMs: 250 });
    expect(await Promise.all([`${"a".repeat(900_000)}!`, "b"].map(validate))).toEqual([undefined, []]);
  });

  test("has enough memory for versions that repeat their patterns", async () => {
    const prefixItems = longPatterns(400);
    const schemas = Array.from({ length: 50 }, (_, n) => ({ const: n, prefixItems }));
    expect(await validateInPool("49", schemas)).toEqual([]);
  }, 120_000);
});

test("an event is validated against the maximum number of versions, each of the maximum size", async () => {
  const { tenant, name, put, publish } = await setUp({}, { validate: true });
  const details = { prefixItems: Array(40).fill({ type: "string" }) };
  for (let n = 0; n < 50; n++) {
    const schema = JSON.stringify({ properties: { n: { const: n }, details } });
    await put(`${n}`, new RawJson(schema.replace("{", "{".padEnd(256 * 1024 - schema.length))));
  }
  await publish({ n: 0 });
  await tenant.publishMany(50, (n) => ({ type: name, version: `${n}`, data: { n } }));
  const { errors } = await refusal(publish({ n: -1, details: [0] }));
  expect(errors.map(({ field }) => field)).toEqual(["data.n", "data.details.0"]);
}, 120_000);
