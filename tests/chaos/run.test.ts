import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { FAULT_KINDS } from "@/bench/chaos/logs";
import { duration } from "@/bench/chaos/measures";
import { evaluateMeasures } from "@/bench/chaos/report";
import { SABOTAGES } from "@/bench/chaos/sabotage";
import { planFaults } from "@/bench/chaos/schedule";
import { descendantsOf, stillRunning } from "@/tests/harness/process-tree";

const SHORT = "--scenario faults --events 2000 --faults 10 --lease-ms 3000 --busy-machine".split(" ");
const SLOW_MACHINE_MS = 300_000;

function startChaos(...args) {
  const env = { ...process.env, DATABASE_URL: "not a URL", REDIS_URL: "not a URL" };
  const child = execFile(process.execPath, ["--import", "tsx", "bench/chaos/main.ts", ...args], { env });
  onTestFinished(() => void child.kill());
  const run = { child, output: "", exited: new Promise((resolve) => child.on("close", resolve)) };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (run.output += text));
  return run;
}

test("every guarantee holds through one fault of each kind", { timeout: SLOW_MACHINE_MS }, async () => {
  const folder = await mkdtemp(join(tmpdir(), "hookhaul-chaos-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, "report.json");
  const run = startChaos(...SHORT, "--json", file);
  expect(await run.exited, run.output).toBe(0);

  const { measures } = JSON.parse(await readFile(file, "utf8")).runs[0].outcomes[0];
  expect(Object.fromEntries(measures.map(({ label, value }) => [label, value]))).toMatchObject({
    "Faults injected": 10,
    "Events accepted": 2000,
    "Events published through the outbox": 504,
    "Accepted events lost": 0,
  });
});

test("an interrupted run leaves nothing running, frozen or not", { timeout: SLOW_MACHINE_MS }, async () => {
  const run = startChaos(...SHORT);
  const isFrozen = () => run.output.includes("Postgres frozen");
  await vi.waitUntil(() => isFrozen() || run.child.exitCode !== null, SLOW_MACHINE_MS);
  expect(isFrozen(), run.output).toBe(true);
  const started = descendantsOf(run.child.pid);
  run.child.kill("SIGINT");
  expect(await run.exited, run.output).toBe(130);
  expect(started.length).toBeGreaterThan(6);
  await expect.poll(() => stillRunning(started)).toEqual([]);
});

test("a seed fixes the schedule, which includes each kind equally often", () => {
  const schedule = planFaults(7, 50, 10_000);
  expect(planFaults(7, 50, 10_000)).toEqual(schedule);
  expect(planFaults(8, 50, 10_000)).not.toEqual(schedule);
  for (const kind of FAULT_KINDS) expect(schedule.filter((fault) => fault.kind === kind)).toHaveLength(5);
});

test("a time over its limit, or not measured, is a violation", () => {
  const violated = (ms) => evaluateMeasures(duration("p99", ms, 1000), true).violated;
  expect([1000, 1001, NaN].map(violated)).toEqual([false, true, true]);
});

test.each(Object.entries(SABOTAGES))("the %s sabotage still fits the source", async (_kind, patch) => {
  expect((await readFile(patch.file, "utf8")).split(patch.find)).toHaveLength(2);
});
