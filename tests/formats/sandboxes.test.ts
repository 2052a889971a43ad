import { expect, onTestFinished, test } from "vitest";
import { createLog } from "@/lib/platform/telemetry/log";
import { regimesOf } from "@/lib/platform/sandbox/regimes";
import { Rest } from "@/lib/platform/sandbox/rest";
import { Sandbox } from "@/lib/platform/sandbox/sandbox";
import { SandboxPool } from "@/lib/platform/sandbox/sandbox-pool";
import { Standings } from "@/lib/platform/sandbox/standings";
import { Transformer } from "@/lib/platform/sandbox/transformer";
import { TriedExpressions } from "@/lib/platform/sandbox/tried-expressions";
import { stillRunning } from "@/tests/harness/process-tree";
import { BACKTRACKING, ENDLESS, HUNGRY, sandboxesOf } from "./support";

const log = createLog("test", "silent");

const GREEDY = '$contains($reduce([1..24], function($text, $n) { $text & $text }, "123456"), "?")';
/** A single step, which nothing in the process can cut short. */
const JOINING = '($text := $pad("", 900000); $join([1..400].$text))';

/** Leaves out those of earlier tests, which may still be ending. */
function watchSandboxes() {
  const earlier = sandboxesOf(process.pid);
  return () => sandboxesOf(process.pid).filter((pid) => !earlier.includes(pid));
}

function startSandbox(restFactor = () => 0) {
  const sandbox = new Sandbox(log, restFactor);
  onTestFinished(() => sandbox.stop());
  return sandbox;
}

const restOf = (factor) => ({ factor, close() {} });

function startTransformer(rest = new Rest()) {
  const transformer = new Transformer(log, rest);
  onTestFinished(() => transformer.close());
  const run = (tenant, expression) => transformer.run(tenant, { expression, input: Buffer.from("1") });
  return Object.assign(run, { transformer });
}

test("an expression that is quick but uses up its process is set apart too", async () => {
  const run = startTransformer();
  expect([String((await run(1, GREEDY)).body), String((await run(1, "$")).body)]).toEqual(["false", "1"]);
  expect([1, 2].map((tenant) => run.transformer.isSetApart(tenant))).toEqual([true, false]);
});

test("among those who are set apart, a single task does not wait for a whole round of backlogs", async () => {
  const run = startTransformer(restOf(0));
  await Promise.all([1, 2, 3].map((tenant) => run(tenant, HUNGRY)));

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

test("a costly expression that stays within the limits does not wait for a known runaway", async () => {
  const run = startTransformer();
  await run(1, ENDLESS);
  await run(2, GREEDY);

  const first = await Promise.race([run(1, ENDLESS), run(2, "$")]);
  expect(first).toEqual({ body: Buffer.from("1") });
});

test.each([
  ["filled its memory", HUNGRY, "transformation_memory", 0],
  ["stayed just within its memory", GREEDY, undefined, 0],
  ["rested as it ran", ENDLESS, "transformation_timeout", 1],
])(
  "a busy worker pauses before it replaces a process, unless that rested: it %s",
  async (_, expression, failure, startsAtOnce) => {
    const { runaway } = regimesOf(
      () => 1,
      () => 1,
    );
    let onRoom;
    const pool = new SandboxPool(log, runaway, { onRoom: () => onRoom() });
    onTestFinished(() => pool.close());
    const run = (expression) =>
      pool.tryRun({ expression, input: Buffer.from("1") }, false) ??
      new Promise((resolve) => (onRoom = resolve)).then(() => run(expression));

    const { report } = await run(expression);
    expect([report.result.failure?.type, report.isSpent]).toEqual([failure, true]);
    const next = run("$");
    expect(pool.atWork).toBe(startsAtOnce);
    expect(String((await next).report.result.body)).toBe("1");
  },
);

test("a costly tenant who uses up a process waits out its pause, and leaves the other costly ones theirs", async () => {
  const rest = restOf(0);
  const run = startTransformer(rest);
  await Promise.all([1, 2].map((tenant) => run(tenant, GREEDY)));
  async function whoWaits() {
    const results = [1, 2].map((tenant) => run(tenant, "$"));
    const waiting = [1, 2].filter((tenant) => run.transformer.waitingOf(tenant) > 0);
    for (const { body } of await Promise.all(results)) expect(String(body)).toBe("1");
    return waiting;
  }
  await expect.poll(whoWaits).toEqual([]);

  rest.factor = 1;
  expect(String((await run(1, GREEDY)).body)).toBe("false");
  expect(await whoWaits()).toEqual([1]);
  // By its next turn the process has been replaced, so it cannot use up the last one.
  expect(await whoWaits()).toEqual([]);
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
  const [sandbox, other] = [startSandbox(), startSandbox()];
  await Promise.all([sandbox.ready, other.ready]);
  const task = { expression: '$contains($pad("", 20, "a") & "!", /^(a+)+$/)', input: Buffer.from("1") };
  expect(String((await sandbox.run(task, { limitMs: 5000 }, () => 1)).result.body)).toBe("false");

  // Without rests, the one with the lower limit would be stopped first.
  const endless = { ...task, expression: BACKTRACKING };
  const first = await Promise.race([
    sandbox.run(endless, { limitMs: 200 }, () => 10_000).then(() => "resting"),
    other.run(endless, { limitMs: 400 }).then(() => "restless"),
  ]);
  expect(first).toBe("restless");
});

test("a process rests while it starts, and is sound afterwards", async () => {
  let restFactor = 10_000;
  const resting = startSandbox(() => restFactor);
  const twoInTurn = startSandbox().ready.then(() => startSandbox().ready);
  const first = await Promise.race([resting.ready.then(() => "resting"), twoInTurn.then(() => "restless")]);
  expect(first).toBe("restless");

  restFactor = 0;
  await resting.ready;
  const { result } = await resting.run({ expression: "$ + 1", input: Buffer.from("1") }, { limitMs: 5000 });
  expect(String(result.body)).toBe("2");
});

test("a text that keeps doubling ends its brief go, and not the process", async () => {
  const sandbox = startSandbox();
  await sandbox.ready;
  const report = await sandbox.run(
    { expression: HUNGRY, input: Buffer.from("1") },
    { briefMs: 5000, limitMs: 5000 },
  );
  expect(report).toMatchObject({ isUnfinished: true, isSpent: false });
});

test("new expressions that end their processes leave one to the expressions in use, however many they are", async () => {
  const run = startTransformer();
  const sandboxes = watchSandboxes();
  const inUse = async () => expect(String((await run(0, "$")).body)).toBe("1");
  await expect.poll(() => inUse().then(() => sandboxes().length)).toBeGreaterThanOrEqual(3);
  const earlier = sandboxes();

  const failures = await Promise.all(
    [1, 2, 3, 4].map(async (tenant) => (await run(tenant, JOINING)).failure.type),
  );
  expect(new Set(failures)).toEqual(new Set(["transformation_memory"]));
  expect(stillRunning(earlier)).not.toEqual([]);
  await inUse();
});

test("a process that replaces the last one goes to the expressions in use, and not to the next runaway", async () => {
  const run = startTransformer();
  await run(0, "$");

  const runaways = [1, 2, 3, 4, 5, 6];
  for (const tenant of runaways) void run(tenant, JOINING);
  await run(0, "$");
  // Each runaway that had its brief go has run up a debt.
  expect(runaways.filter((tenant) => run.transformer.isSetApart(tenant)).length).toBeLessThan(3);
});

test("one tenant's many expressions do not make another's new again", () => {
  const tried = new TriedExpressions();
  const taskOf = (n) => ({ expression: String(n).padEnd(16_000), input: Buffer.from("1") });
  const finished = { isUnfinished: false, isSpent: false };
  tried.note(1, taskOf(0), finished);
  for (let n = 1; n <= 1000; n++) tried.note(2, taskOf(n), finished);
  const known = (tenant) => [0, 1, 1000].filter((n) => tried.has(tenant, taskOf(n)));
  expect([known(1), known(2)]).toEqual([[0], [1000]]);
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
    ["costly", 1, 999, { grownMib: 255 }],
    ["runaway", 1, 1000],
    ["runaway", 1, 1, { grownMib: 256 }],
  ]) {
    expect(standingsAfter(...costs)).toEqual(["quick", standing, "quick"]);
  }
});
