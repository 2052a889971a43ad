import { constants, getPriority } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { createLog } from "@/lib/infra/log";
import { Sandbox } from "@/lib/infra/transformer/sandbox";
import { Standings } from "@/lib/infra/transformer/standings";
import { Transformer } from "@/lib/infra/transformer/transformer";
import { RawJson } from "@/sdk";
import { expectInvalid } from "@/tests/api/helpers";
import { childrenOf, stillRunning } from "@/tests/harness/process-tree";
import { useProduct } from "@/tests/support";
import { ENDLESS, endpointOn, loseSandboxes } from "./support";

const product = useProduct();

const BACKTRACKING = '$contains($pad("", 60, "a") & "!", /^(a+)+$/)';
/** Doubling a string takes no memory until it is read, here into a buffer outside V8's heap. */
const HUNGRY = '$base64encode($reduce([1..25], function($text, $n) { $text & $text }, "12345678"))';
const GREEDY = '$contains($reduce([1..24], function($text, $n) { $text & $text }, "123456"), "?")';

const transforming = (transformation, config) =>
  endpointOn(product, { config: { transformation, ...config } });
const preview = (transformation, fields) =>
  product.admin.transformations.preview({ transformation, ...fields });

test("the result is signed and sent in key order, with its numbers as doubles, as the preview showed", async () => {
  const expression = '{"n": data.n, "id": data.id, "price": data.price}';
  const { id, secret, tenant, receiver } = await transforming(expression);
  const events = await tenant.publishMany(40, (n) => ({
    data: new RawJson(`{"n": ${n}, "id": 820982911946154508, "price": 1.10}`),
    ordering_key: "k",
  }));
  const requests = await receiver.received(40);
  expect(requests.map((request) => request.verify(secret).n)).toEqual([...events.keys()]);
  expect(requests[0].body.toString()).toBe('{"n":0,"id":820982911946154500,"price":1.1}');
  expect((await preview(expression, { event_id: events[0].id })).body).toBe(requests[0].body.toString());

  await product.admin.endpoints.test({ id, data: { n: "é" } });
  expect(receiver.requests.at(-1).verify(secret)).toEqual({ n: "é" });
});

test("a failure ends its own delivery, says nothing against the receiver, and can be replayed", async () => {
  const expression = 'data.ok ? data : $error("Refused " & data.name)';
  const { id, tenant, receiver, configure } = await transforming(expression, {
    circuit_breaker: { failures: 1 },
  });
  const { deliveries, endpoints, events } = product.admin;
  const [bad] = await tenant.publishMany(3, (n) => ({
    data: { ok: n === 2, name: "Ada" },
    ordering_key: "k",
  }));
  const [good, second, first] = await tenant.settled();
  expect([good.status, receiver.requests.length]).toEqual(["delivered", 1]);
  expect(await deliveries.get({ id: first.id })).toMatchObject({
    status: "dead_lettered",
    failure_reason: "transformation_failed",
    cause: "transformation_error",
    attempts: [{ http_status: null, error: "The transformation failed in line 1: Refused Ada." }],
  });
  await expect(deliveries.body({ id: first.id })).rejects.toThrow(/sent nothing/);
  await tenant.publish({ data: { ok: false } });
  await tenant.settled();
  expect(await endpoints.get({ id })).toMatchObject({
    failing_since: null,
    last_failure: null,
    circuit_open_until: null,
  });
  expect((await endpoints.test({ id })).request_headers).toEqual({});

  await events.erasePayload({ id: bad.id });
  expect(JSON.stringify(await deliveries.get({ id: first.id }))).not.toContain("Ada");
  await configure({ transformation: "data.name" });
  await deliveries.replay({ id: second.id });
  expect((await receiver.received(2))[1].json).toBe("Ada");
});

test("runaways fail by name, and other tenants' deliveries do not queue behind their backlogs", async () => {
  const [{ pid }] = product.hookhaul.workers;
  const neighbour = await transforming('{"n": data}');
  const runaways = await Promise.all([ENDLESS, BACKTRACKING, HUNGRY].map((each) => transforming(each)));
  const deadOf = ({ tenant }) => tenant.deliveries({ status: "dead_lettered" });
  await Promise.all(runaways.map(({ tenant }) => tenant.publishMany(50)));
  await expect
    .poll(() => Promise.all(runaways.map(async (runaway) => (await deadOf(runaway)).at(-1)?.cause)), {
      timeout: 100_000,
    })
    .toEqual(["transformation_timeout", "transformation_timeout", "transformation_memory"]);

  const countDead = async () => (await Promise.all(runaways.map(deadOf))).flat().length;
  const deadBefore = await countDead();
  // In a shared line, each of these would have waited for at least one runaway.
  for (let n = 0; n < 20; n++) expect((await neighbour.deliver({ data: n })).json).toEqual({ n });
  expect((await countDead()) - deadBefore).toBeLessThan(20);

  await Promise.all(runaways.map(({ id }) => product.admin.endpoints.delete({ id })));
  expect(runaways.flatMap(({ receiver }) => receiver.requests)).toEqual([]);
  expect([stillRunning([pid]), product.loggedErrors()]).toEqual([[pid], []]);
}, 120_000);

/** Leaves out Hookhaul's own, which go on starting and ending for earlier tests' runaways. */
function watchSandboxes() {
  const earlier = childrenOf(process.pid);
  return () => stillRunning(childrenOf(process.pid)).filter((pid) => !earlier.includes(pid));
}

function startTransformer() {
  const transformer = new Transformer(createLog("test", "silent"));
  onTestFinished(() => transformer.close());
  return (tenant, expression) => transformer.run(tenant, { expression, input: Buffer.from("1") });
}

test("an expression that is quick but uses up its process is set apart too", async () => {
  const run = startTransformer();
  const sandboxes = watchSandboxes();
  expect([String((await run(1, GREEDY)).body), String((await run(1, "$")).body)]).toEqual(["false", "1"]);
  expect(sandboxes().map((pid) => getPriority(pid))).toContain(constants.priority.PRIORITY_BELOW_NORMAL);
});

test("among those who are set apart, a single task does not wait for a whole round of backlogs", async () => {
  const run = startTransformer();
  await Promise.all([1, 2, 3].map((tenant) => run(tenant, GREEDY)));

  const served = [];
  const ask = (tenant) => run(tenant, "$").then(() => served.push(tenant));
  const backlogs = [1, 2, 1, 2].map(ask);
  await Promise.all(backlogs.slice(0, 2));
  await Promise.all([ask(3), ...backlogs]);
  // The third had begun when it came.
  expect(served.indexOf(3)).toBe(3);
});

const counting = (turns) => `($loop := function($n) { $n < ${turns} ? $loop($n + 1) : $n }; $loop(0))`;

test("what outlasts its brief go starts again elsewhere, in order, and leaves its process to the others", async () => {
  const resultOf = startTransformer();
  const sandboxes = watchSandboxes();
  const results = [];
  const run = async (tenant, expression) =>
    results.push(JSON.parse((await resultOf(tenant, expression)).body));
  await run(0, '"first"');
  const started = sandboxes();

  // More of them than there are processes for the quick.
  const slow = [1, 2, 3, 4].map((tenant) => run(tenant, counting(20_000 + tenant)));
  await Promise.all([...slow, run(4, '"behind"'), run(0, '"bystander"')]);
  expect(results.toSorted()).toEqual([20_001, 20_002, 20_003, 20_004, "behind", "bystander", "first"]);
  expect(results[1]).toBe("bystander");
  expect(results.indexOf("behind")).toBeGreaterThan(results.indexOf(20_004));
  expect(stillRunning(started)).toEqual(started);
});

test("a new slow expression does not wait for a runaway that is not yet known as one", async () => {
  const run = startTransformer();
  await Promise.all([1, 2, 3, 4].map((tenant) => run(tenant, counting(10_000))));

  const first = await Promise.race([run(5, ENDLESS), run(6, counting(10_000))]);
  expect(first).toEqual({ body: Buffer.from("10000") });
});

test("a slow expression that has finished before does not wait for new runaways, however many", async () => {
  const run = startTransformer();
  const slow = () => run(1, counting(10_000));
  await Promise.all([slow(), slow(), slow()]);

  let failed = 0;
  await Promise.race([2, 3, 4, 5].map((tenant) => run(tenant, ENDLESS).then(() => failed++)));
  expect(await slow()).toEqual({ body: Buffer.from("10000") });
  // Two ran side by side. Behind the other two, it would have seen a third fail.
  expect(failed).toBeLessThan(3);
});

test("a process that cannot start turns away only those who need it", async () => {
  const run = startTransformer();
  const { execPath } = process;
  onTestFinished(() => void (process.execPath = execPath));
  const failureOf = async (tenant, expression) => (await run(tenant, expression)).failure?.type;
  await failureOf(0, "$");

  process.execPath = `${execPath}-missing`;
  let refusal;
  void failureOf(1, ENDLESS).then((type) => (refusal = type));
  // With two at a time, one of them is always waiting.
  const keepAsking = async () => {
    while (!refusal) expect(await failureOf(0, "$")).toBeUndefined();
  };
  await Promise.all([keepAsking(), keepAsking()]);
  expect(refusal).toBe("transformation_unavailable");

  process.execPath = execPath;
  expect(await failureOf(1, counting(20_000))).toBeUndefined();
});

test("a task rests even inside a regular expression, and its result is the same", async () => {
  const sandbox = new Sandbox(createLog("test", "silent"), { yields: false });
  onTestFinished(() => sandbox.stop());
  await sandbox.ready;
  const task = { expression: '$contains($pad("", 20, "a") & "!", /^(a+)+$/)', input: Buffer.from("1") };
  expect(String((await sandbox.run(task, { limitMs: 5000, restFactor: 1 })).result.body)).toBe("false");

  // Without rests, both would be stopped, and the one with the lower limit first.
  const other = new Sandbox(createLog("test", "silent"), { yields: false });
  onTestFinished(() => other.stop());
  await other.ready;
  const endless = { ...task, expression: BACKTRACKING };
  const first = await Promise.race([
    sandbox.run(endless, { limitMs: 100, restFactor: 10_000 }),
    other.run(endless, { limitMs: 400, restFactor: 0 }),
  ]);
  expect(first).toMatchObject({ cpuMs: 400, isUnfinished: true });
});

test("a tenant's standing follows the sum of its costs, and recovers", () => {
  const standingsAfter = (count, cpuMs, { bytes = 0, grownMib = 0 } = {}) => {
    const standings = new Standings();
    for (let n = 0; n < count; n++) standings.charge(1, { cpuMs, grownMib }, bytes, 0);
    return [standings.of(2, 0), standings.of(1, 0), standings.of(1, 60_000)];
  };
  for (const [standing, ...costs] of [
    ["quick", 10_000, 4],
    ["quick", 1, 40],
    ["quick", 100, 20, { bytes: 1024 * 1024 }],
    ["slow", 10, 15],
    ["slow", 100, 499],
    ["costly", 1, 500],
    ["costly", 1, 1, { grownMib: 64 }],
  ]) {
    expect(standingsAfter(...costs)).toEqual(["quick", standing, "quick"]);
  }
});

test("a lost process costs no retry, and is nobody's fault", async () => {
  const { id, tenant, configure, receiver } = await transforming(ENDLESS, {
    retry_policy: { schedule_ms: [] },
  });
  await loseSandboxes(product, tenant, () => tenant.publish());
  const [{ id: deliveryId }] = await tenant.deliveries();
  expect(await product.admin.deliveries.get({ id: deliveryId })).toMatchObject({
    status: "pending",
    attempts: [{ error_type: "transformation_unavailable" }],
  });
  expect((await product.admin.endpoints.get({ id })).failing_since).toBeNull();
  await configure({ transformation: "type" });
  await product.admin.deliveries.replay({ id: deliveryId });
  expect((await receiver.received(1))[0].json).toBe("order.created");
});

test("the preview has the same limits, and bad expressions are refused by name", async () => {
  const { tenant, configure } = await endpointOn(product);
  await expectInvalid(
    configure({ transformation: '{\n"a": }' }),
    "config.transformation",
    /JSONata in line 2/,
  );
  await expectInvalid(configure({ transformation: " " }), "config.transformation");
  await expectInvalid(configure({ transformation: { preset: "irc" } }), "config.transformation.preset");
  await expectInvalid(
    configure({ format: "raw", transformation: { preset: "slack" } }),
    "config.transformation",
    /Set format to "envelope"/,
  );
  for (const [expression, error] of [
    ["nothing.here", /no result/],
    ['{"f": function() { 1 }}', /holds a function/],
    ['$pad("", 70000)', /over 6\d,\d{3} bytes/],
    ["($f := function($n) { 1 + $f($n) }; $f(0))", /Stack overflow/],
    [`[$error("Early"), ${ENDLESS}]`, /1 s of processor time/],
    [HUNGRY, /256 MiB/],
  ]) {
    expect(await preview(expression)).toMatchObject({ body: null, error: expect.stringMatching(error) });
  }

  const { key } = await product.admin.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["read"] });
  const { transformations } = product.clientFor(key);
  const foreign = await (await product.newTenant()).publish();
  await expect(transformations.preview({ transformation: "$", event_id: foreign.id })).rejects.toMatchObject({
    status: 404,
  });
});

test.each(["slack", "discord", "teams"])(
  "the %s preset makes a short message of any data",
  async (preset) => {
    const textsIn = (value) =>
      typeof value === "object" ? Object.values(value).flatMap(textsIn) : [String(value)];
    for (const data of [null, "", [], { note: "``` @everyone <!channel>" }, "😀".repeat(50_000)]) {
      const { body, error } = await preview({ preset }, { type: "order.paid", data });
      expect(error).toBeNull();
      const texts = textsIn(JSON.parse(body));
      expect(texts).toContain("order.paid");
      expect(Math.max(...texts.map((text) => [...text].length))).toBeLessThan(
        preset === "slack" ? 3000 : 4096,
      );
      if (data?.note) expect(body).toContain("@everyone <!channel>");
    }
    const { config } = await transforming({ preset });
    expect(config.transformation).toContain("$string(data, true)");
  },
);
