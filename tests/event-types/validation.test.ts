import { expect, test } from "vitest";
import { runValidation } from "@/lib/pipeline/publish/validation/run-validation";
import { SchemaThread } from "@/lib/pipeline/publish/validation/thread";
import { RawJson } from "@/sdk";
import { expectInvalid, refusal, times } from "@/tests/api/helpers";
import { useProduct } from "@/tests/support";
import { AMOUNT, newType, TOTAL } from "./support";

const product = useProduct({ webs: 2 });
const setUp = (schemas, fields) => newType(product, schemas, fields);

const CLOSED = { unevaluatedProperties: false };
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const LONG_ENUM = { items: { enum: Array.from({ length: 20_000 }, (_, n) => [n]) } };
const lastOptions = (count) => Array(count).fill([19_999]);

const longPatterns = (length) => Array.from({ length }, (_, n) => ({ pattern: `^${n}-[a-z]{1000}$` }));

function jobOf(owner, schema, value) {
  const [text, data] = [JSON.stringify(schema), JSON.stringify(value)];
  const input = [{ field: "data", data, schemas: [{ hash: text, text }] }];
  return { owner, task: "check", input, size: data.length };
}

/** How many publishes, up to ten, get through one after another before `trouble` is over. */
async function countDuring(trouble, publish) {
  let [count, isOver] = [0, false];
  const end = trouble.finally(() => (isOver = true));
  for (; !isOver && count < 10; count++) await publish();
  await end;
  return count;
}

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

test("a batch is refused whole, with the path, and so is a broadcast", async () => {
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

test("a pattern that would backtrack for years is answered", async () => {
  const { publish } = await setUp({ 1: { pattern: "^(a+)+$" } }, { validate: true });
  await expectInvalid(publish(`${"a".repeat(50_000)}!`), "data", /must match pattern/);
});

test.each([
  ["allOf", "x"],
  ["anyOf", ""],
])("an exponential %s is refused by its steps, and a shallow one is checked", async (keyword, data) => {
  const nested = (depth) => {
    const level = (_, n) => ({ [keyword]: [0, 1].map(() => ({ $ref: `#/$defs/${n + 1}` })) });
    const $defs = { ...Array.from({ length: depth }, level), [depth]: { minLength: 1 } };
    return { if: { type: "string" }, then: { $ref: "#/$defs/0" }, $defs };
  };
  const { publish } = await setUp({ deep: nested(40), shallow: nested(10) }, { validate: true });
  await expectInvalid(publish(data, { version: "deep" }), "data", /follows a \$ref over 10,\d00 times/);
  await publish("x", { version: "shallow" });
  const { errors } = await refusal(publish("", { version: "shallow" }));
  expect([errors.length, errors[0].message]).toEqual([20, "It must NOT have fewer than 1 characters."]);
});

test("a deep tree of tagged alternatives is checked, and a version that runs out of steps refuses nothing", async () => {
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
  await publish({ a: Array.from({ length: 50_000 }, (_, n) => [n]) });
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
])("%j takes %j and refuses %j", async (schema, valid, invalid, field) => {
  const { publish } = await setUp({ 1: schema }, { validate: true });
  await publish(valid);
  await expectInvalid(publish(invalid), field);
});

test("a long event that is wrong throughout gets its path, and may still fit an older version", async () => {
  const listOf = (type) => ({ items: { $ref: "#/$defs/item" }, $defs: { item: { type } } });
  const { publish } = await setUp({ 1: listOf("integer"), 2: listOf("string") }, { validate: true });
  const data = Array(200_000).fill(1);
  await publish(data);
  await expectInvalid(publish(data, { version: "2" }), "data.0", /must be string/);
});

test("a schema that is too slow to compile holds up a thread once, however many publish by it", async () => {
  const thread = new SchemaThread({ limitMs: 1000, compileMs: 100, debtFactor: 1000, creditMs: 1000 });
  const properties = { ...Array(5000).fill({ type: "string" }) };
  const go = async (owner) => (await thread.run(jobOf(owner, { properties }, {}))).is;
  // Only one whose check has taken the thread's time is in debt.
  expect([await go("first"), await go("first")]).toEqual(["too_costly", "turned_away"]);
  expect([await go("second"), await go("second")]).toEqual(["too_costly", "too_costly"]);
});

test("a check that is stopped late, as on a busy machine, costs its owner no more than the limit", async () => {
  const thread = new SchemaThread({ limitMs: 10, compileMs: 30_000, debtFactor: 500, creditMs: 6000 });
  const go = async (data) => {
    const input = [{ field: "data", data, schemas: [{ hash: "a", text: "{}" }] }];
    return (await thread.run({ owner: "a", task: "check", input, size: 1 })).is;
  };
  // Parsing is one step, which no timeout can cut short.
  expect(await go(JSON.stringify(Array(2_000_000).fill({})))).toBe("too_costly");
  expect(await go("1")).not.toBe("turned_away");
});

test("a check that breaks spares those that wait behind it", async () => {
  const thread = new SchemaThread({ limitMs: 30_000, compileMs: 30_000, debtFactor: 0, creditMs: 1000 });
  const go = (data) =>
    thread.run({
      owner: data,
      task: "check",
      input: [{ field: "data", data, schemas: [{ hash: "a", text: "{}" }] }],
      size: 1,
    });
  expect(await Promise.allSettled([go("not JSON"), go("1")])).toMatchObject([
    { reason: { name: "SyntaxError" } },
    { value: { is: "done", result: [] } },
  ]);
});

test("a quadratic schema fails its own publishes, while another tenant's are checked and stored", async () => {
  const [hostile, other] = [
    await setUp({ 1: LONG_ENUM }, { validate: true }),
    await setUp({ 1: AMOUNT }, { validate: true }),
  ];
  await other.publish({ amount: 0 });
  await hostile.publish(1);

  const refused = times(5, () => refusal(hostile.publish(lastOptions(100_000))));
  expect(await countDuring(refused, () => other.publish({ amount: 1 }))).toBe(10);
  expect((await refused).map(({ status }) => status).sort()).toEqual([422, 429, 429, 429, 429]);
});

test("a large batch does not wait for another tenant's quadratic check", async () => {
  const large = () => runValidation(jobOf("large", {}, "x".repeat(300_000)));
  await large();
  const hostile = runValidation(jobOf("quadratic", LONG_ENUM, lastOptions(100_000)));
  expect(await countDuring(hostile, large)).toBe(10);
});

test("a cheap check does not wait for another type's patterns to be compiled", async () => {
  const small = () => runValidation(jobOf("small", {}, 1));
  await small();
  const hostile = runValidation(jobOf("patterned", { prefixItems: longPatterns(400) }, []));
  expect(await countDuring(hostile, small)).toBe(10);
  expect(await hostile).toEqual({ is: "done", result: [] });
});

test("a check that is stopped inside a pattern does not leave the next one to build it again", async () => {
  const thread = new SchemaThread({ limitMs: 250, compileMs: 60_000, debtFactor: 0, creditMs: 1000 });
  // The classes take about a second to build, and the rest takes as long on a long text.
  const pattern = `(?i)^(.*a){900}$|^${"[\\x{100}-\\x{1e000}]".repeat(400)}|^b`;
  const go = (data) => thread.run(jobOf("a", { pattern }, data));
  expect(await go(`${"a".repeat(900_000)}!`)).toEqual({ is: "too_costly" });
  expect(await go("b")).toEqual({ is: "done", result: [] });
});

test("those who stay in debt share the time that one of them would get", async () => {
  const rules = { limitMs: 10, compileMs: 30_000, debtFactor: 1000, creditMs: 280_000, isShared: true };
  const thread = new SchemaThread(rules);
  const data = JSON.stringify(lastOptions(10_000));
  const input = [{ field: "data", data, schemas: [{ hash: "a", text: JSON.stringify(LONG_ENUM) }] }];
  const go = async (owner) => (await thread.run({ owner, task: "check", input, size: 1 })).is;
  await times(30, (n) => go(`crowd ${n}`));
  // Alone it would get 28 goes of 10 ms. In the crowd, the first past half its credit uses up the rest.
  let goes = 0;
  while ((await go("last")) === "too_costly") goes++;
  expect(goes).toBeGreaterThan(1);
  expect(goes).toBeLessThanOrEqual(17);
});

test("an event is held against as many versions as a type can have, each as long as it can be", async () => {
  const { tenant, name, put, publish } = await setUp({}, { validate: true });
  const details = { prefixItems: Array(400).fill({ type: "string" }) };
  for (let n = 0; n < 50; n++) {
    const schema = JSON.stringify({ properties: { n: { const: n }, details } });
    await put(`${n}`, new RawJson(schema.replace("{", "{".padEnd(256 * 1024 - schema.length))));
  }
  await publish({ n: 0 });
  await tenant.publishMany(50, (n) => ({ type: name, version: `${n}`, data: { n } }));
  const { errors } = await refusal(publish({ n: -1, details: [0] }));
  expect(errors.map(({ field }) => field)).toEqual(["data.n", "data.details.0"]);
}, 120_000);

test("versions that repeat their patterns fit in a thread's memory", async () => {
  const thread = new SchemaThread({ limitMs: 120_000, compileMs: 120_000, debtFactor: 0, creditMs: 1000 });
  const prefixItems = longPatterns(400);
  const schemas = Array.from({ length: 50 }, (_, n) => ({
    hash: `${n}`,
    text: JSON.stringify({ const: n, prefixItems }),
  }));
  const input = [{ field: "data", data: "49", schemas }];
  expect(await thread.run({ owner: "a", task: "check", input, size: 2 })).toEqual({ is: "done", result: [] });
}, 120_000);
