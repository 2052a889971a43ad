import { readFileSync } from "node:fs";
import { getPriority } from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { Transformer } from "@/lib/platform/sandbox/transformer";
import { createLog } from "@/lib/platform/telemetry/log";
import { ENDLESS, HUGE_BUFFER, sandboxesOf } from "./support";

const log = createLog("test", "silent");

/** Stays within the memory limit, but leaves its process too large to reuse. */
const LARGE_STRING = '$contains($reduce([1..24], function($text, $n) { $text & $text }, "123456"), "?")';
const SLOW = "($loop := function($n) { $n < 20000 ? $loop($n + 1) : $n }; $loop(0))";

function startTransformer(lowPriorityMs) {
  const earlier = sandboxesOf(process.pid);
  const transformer = new Transformer(log, lowPriorityMs);
  onTestFinished(() => transformer.close());
  const submit = (tenant, expression) => transformer.run(tenant, { expression, input: Buffer.from("1") });
  const sandboxes = () => sandboxesOf(process.pid).filter((pid) => !earlier.includes(pid));
  return {
    transformer,
    submit,
    sandboxes,
    lowPrioritySandboxes: () => sandboxes().filter((pid) => getPriority(pid) > getPriority()),
    /** Returns the body, or the error type. */
    run: (tenant, expression) =>
      submit(tenant, expression).then(({ body, failure }) => failure?.type ?? String(body)),
  };
}

test("a tenant's first runaway expression does not block other tenants", async () => {
  const { run } = startTransformer();
  expect(await Promise.race([run(1, ENDLESS), run(1, "2"), run(2, "3")])).toBe("3");
});

test("tenants that hit a limit share one low-priority process, round-robin and each in order", async () => {
  const { run, lowPrioritySandboxes } = startTransformer();
  expect(await Promise.all([run(1, HUGE_BUFFER), run(2, HUGE_BUFFER), run(3, LARGE_STRING)])).toEqual([
    "transformation_memory",
    "transformation_memory",
    "false",
  ]);

  const results = [];
  await Promise.all(
    [11, 12, 13, 21, 22, 31].map(async (n) => results.push(+(await run(Math.floor(n / 10), `${n}`)))),
  );
  expect(results).toEqual([11, 21, 31, 12, 22, 13]);
  expect(lowPrioritySandboxes()).toHaveLength(1);

  const blocked = [run(1, ENDLESS), run(2, "2"), run(3, "3")];
  expect(await Promise.race([...blocked, run(4, "4")])).toBe("4");
});

test("a tenant returns to the main pool when it has stopped hitting limits", async () => {
  const { run, transformer, lowPrioritySandboxes } = startTransformer(100);
  await run(1, HUGE_BUFFER);
  await expect.poll(() => transformer.hasSlowExpressions(1)).toBe(false);
  expect(await run(1, "$")).toBe("1");
  expect(lowPrioritySandboxes()).toEqual([]);
});

test("a queue timeout is Hookhaul's failure, unless the tenant's own expressions have been slow", async () => {
  const { run, submit, lowPrioritySandboxes } = startTransformer();
  expect([await run(1, SLOW), await run(2, "$")]).toEqual(["20000", "1"]);

  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const queued = [1, 2].map((tenant) => (void submit(tenant, "$"), submit(tenant, "$")));
  vi.advanceTimersByTime(20_000);
  const type = "transformation_unavailable";
  expect((await Promise.all(queued)).map(({ failure }) => failure)).toEqual([
    { type, message: expect.stringMatching(/this tenant's expressions have been slow/) },
    { type, message: expect.stringMatching(/Neither the expression/), isInternal: true },
  ]);
  expect(lowPrioritySandboxes()).toEqual([]);
});

test("a process that cannot start fails only the tasks that need it", async () => {
  const { run } = startTransformer();
  const { execPath } = process;
  onTestFinished(() => void (process.execPath = execPath));
  await run(1, HUGE_BUFFER);
  await run(2, "$");

  process.execPath = `${execPath}-missing`;
  expect(await Promise.all([run(1, "$"), run(2, "$"), run(2, "$")])).toEqual([
    "transformation_unavailable",
    "1",
    "1",
  ]);
  process.execPath = execPath;
  expect(await run(1, "$")).toBe("1");
});

test.runIf(process.platform === "linux")("a sandbox inherits no environment variables", async () => {
  const { run, sandboxes } = startTransformer();
  await run(1, "$");
  const names = readFileSync(`/proc/${sandboxes()[0]}/environ`, "utf8").match(/\w+(?==)/g);
  expect(names.filter((name) => !name.startsWith("NODE_CHANNEL_"))).toEqual([
    "NODE_ENV",
    "TZ",
    "UV_THREADPOOL_SIZE",
  ]);
});
