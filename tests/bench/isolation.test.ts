import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { castOf, CONTROL } from "@/bench/isolation/casts";
import { harmOf } from "@/bench/isolation/harm";
import { runRound } from "@/bench/isolation/round";
import { setStage } from "@/bench/isolation/stage";
import { arrangeVisit } from "@/bench/isolation/visit";

describe("the verdict", () => {
  const usual = { p50Ms: 4, p99Ms: 15 };
  const calm = { plain: usual, validated: usual };
  const harmless = { calm, entry: calm, stay: calm };
  const hitting = (span, validated) => ({ ...harmless, [span]: { plain: usual, validated } });

  test.each([
    ["entry", { p50Ms: 5, p99Ms: 90 }, { p50Ms: 1, p99Ms: 75 }],
    ["stay", { p50Ms: 7, p99Ms: 15 }, { p50Ms: 3, p99Ms: 0 }],
  ])("is a miss when one kind of bystander is harmed in the %s", (span, latency, added) => {
    const rounds = [hitting(span, latency), harmless, hitting(span, latency)];
    expect(harmOf("patterns", rounds)).toMatchObject({ [span]: added, met: false });
  });

  test("is that of the median round", () => {
    const rounds = [harmless, hitting("entry", { p50Ms: 50, p99Ms: 900 }), harmless];
    expect(harmOf("patterns", rounds).met).toBe(true);
  });
});

describe.runIf(process.platform === "linux")("a round", () => {
  const pace = { rate: 10, seconds: 1 };
  let stage;

  beforeAll(async () => {
    const parts = [];
    const over = new AbortController();
    stage = await setStage((part) => (parts.unshift(part), part), over.signal);
    return async () => {
      over.abort();
      for (const part of parts) await part.stop();
    };
  }, 180_000);

  test("sees the bystanders wait when a visit stops the worker", async () => {
    async function freeze() {
      process.kill(stage.pids.worker, "SIGSTOP");
      await sleep(2000);
      process.kill(stage.pids.worker, "SIGCONT");
    }
    const { frozen } = await runRound(stage, [["frozen", freeze]], pace);
    expect(Object.keys(frozen.entry)).toEqual(["plain", "transformed", "validated", "authorised"]);
    for (const { p50Ms } of Object.values(frozen.entry)) expect(p50Ms).toBeGreaterThan(900);
  });

  test.each([
    ["memory", { failed_with: "transformation_memory" }],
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
