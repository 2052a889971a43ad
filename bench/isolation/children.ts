import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { clock } from "@/bench/clock";
import { statusFields } from "@/bench/proc";

const LOOK_EVERY_MS = 100;
const IDLE_LOOKS = 10;
const PATIENCE_MS = 120_000;
const ASLEEP = "S";

const awakeChildrenOf = (pid: number) =>
  (readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [])
    .map(Number)
    .filter((child) => statusFields(child)[0] !== ASLEEP);

/**
 * An expression runs on after its endpoint is paused, and the API does not tell when it has ended. A bystander's is so
 * brief that its process is seldom seen awake twice in a row.
 */
export async function untilChildrenIdle(pid: number, signal: AbortSignal): Promise<void> {
  const deadline = clock() + PATIENCE_MS;
  let before: number[] = [];
  for (let idleLooks = 0; idleLooks < IDLE_LOOKS;) {
    if (clock() > deadline) throw new Error("The worker's sandboxes never came to rest. Try a lower --rate.");
    await sleep(LOOK_EVERY_MS, undefined, { signal });
    const awake = awakeChildrenOf(pid);
    idleLooks = awake.some((child) => before.includes(child)) ? 0 : idleLooks + 1;
    before = awake;
  }
}
