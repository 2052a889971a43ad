import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { clock } from "@/bench/clock";
import { castOf, CONTROL } from "@/bench/isolation/casts";
import { untilChildrenIdle } from "@/bench/isolation/children";
import { harmOf } from "@/bench/isolation/harm";
import { runRound } from "@/bench/isolation/round";
import { setStage } from "@/bench/isolation/stage";
import { arrangeVisit } from "@/bench/isolation/visit";
import { createCleanupScope } from "@/bench/cleanup";

const isLinux = process.platform === "linux";
const { signal } = new AbortController();

describe("the verdict", () => {
  const usual = { p50Ms: 4, p99Ms: 15, longestMs: 30 };
  const calm = { plain: usual, validated: usual };
  const harmless = { before: calm, after: calm, calm, entry: calm, stay: calm };
  const hitting = (span, changes) => ({
    ...harmless,
    [span]: { plain: usual, validated: { ...usual, ...changes } },
  });

  test.each([
    ["entry", { p50Ms: 5, p99Ms: 90 }, { p50Ms: 1, p99Ms: 75 }],
    ["stay", { p50Ms: 7, p99Ms: 15 }, { p50Ms: 3, p99Ms: 0 }],
  ])("is a miss when one kind of bystander is harmed in the %s", (span, latency, added) => {
    const rounds = [hitting(span, latency), harmless, hitting(span, latency)];
    expect(harmOf("patterns", rounds)).toMatchObject({ [span]: added, met: false });
  });

  test("is that of the median round", () => {
    const rounds = [harmless, hitting("entry", { p50Ms: 50, p99Ms: 900 }), harmless];
    expect(harmOf("patterns", rounds)).toMatchObject({ met: true, roundsWithin: 2 });
  });

  test("is a miss when one event of one round waited for a runaway", () => {
    // A stall in another round is no excuse.
    const rounds = [hitting("before", { longestMs: 900 }), hitting("stay", { longestMs: 1000 }), harmless];
    expect(harmOf("patterns", rounds)).toMatchObject({ met: false, addedToLongestMs: 970 });
  });

  test("is a miss when the harm lingers", () => {
    const rounds = [hitting("after", { p50Ms: 7 })];
    expect(harmOf("patterns", rounds)).toMatchObject({ met: false, aftermath: { p50Ms: 3 } });
  });
});

test.runIf(isLinux)("a visit is not over while a child process is paused", async () => {
  // The shell stands in for the worker, and its one child stops itself.
  const shell = spawn("/bin/sh", ["-c", "/bin/sh -c 'echo $$; kill -STOP $$'; read -r line"]);
  const [printed] = await once(shell.stdout, "data");
  onTestFinished(() => void shell.stdin.end());
  const idle = untilChildrenIdle(shell.pid, 1000, signal).then(() => "idle");
  const first = await Promise.race([idle, sleep(2000, "waiting")]);
  process.kill(Number(printed), "SIGKILL");
  expect([first, await idle]).toEqual(["waiting", "idle"]);
});

describe.runIf(isLinux)("a round", { timeout: 180_000 }, () => {
  const pace = { rate: 10, seconds: 1 };
  const parts = createCleanupScope(signal);
  let stage;

  beforeAll(async () => void (stage = await setStage(parts.keep, parts.signal)));
  afterAll(parts.stop);

  test("sees the bystanders wait when a visit stops the worker", async () => {
    async function freeze() {
      process.kill(stage.pids.worker, "SIGSTOP");
      await sleep(2000);
      process.kill(stage.pids.worker, "SIGCONT");
      return clock();
    }
    const { frozen } = await runRound(stage, [["frozen", freeze]], pace);
    expect(Object.keys(frozen.entry)).toEqual(["plain", "transformed", "validated", "authorised"]);
    for (const { p50Ms } of Object.values(frozen.entry)) expect(p50Ms).toBeGreaterThan(900);
    expect(frozen.calm.plain.p50Ms).toBeLessThan(frozen.entry.plain.p50Ms);
  });

  test.each([
    ["huge-join", { failed_with: "transformation_memory" }],
    [CONTROL, { status: "delivered" }],
  ])("lets a visit of %s show its sign and leave", async (name, filter) => {
    await runRound(stage, [[name, await arrangeVisit(stage, name, castOf(name, 1))]], pace);
    const tenant = `${name}-0`;
    expect((await stage.api.deliveries.list({ ...filter, tenant })).data).not.toEqual([]);
    expect((await stage.api.endpoints.list({ tenant })).data).toMatchObject([{ paused: true }]);
  });

  test("fails on a troublemaker's unexpected reply", async () => {
    const recruit = async () => ({
      perSecond: 100,
      publish: () => Promise.reject(new Error("It was accepted")),
      hasShownSign: async () => true,
    });
    const visit = await arrangeVisit(stage, "surprised", [recruit]);
    await expect(visit(0)).rejects.toThrow("It was accepted");
  });
});
