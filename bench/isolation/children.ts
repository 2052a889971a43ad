import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { clock } from "@/bench/clock";
import { statusFields } from "@/bench/proc";

const LOOK_EVERY_MS = 100;
/** A bystander's expression is so brief that its process is seldom seen awake this often in a row. */
const LOOKS_IN_A_ROW = 3;
const PATIENCE_MS = 120_000;
const ASLEEP = "S";

const awakeChildrenOf = (pid: number) =>
  (readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [])
    .map(Number)
    .filter((child) => statusFields(child)[0] !== ASLEEP);

/**
 * Waits until no child has been at work for `idleMs`, and gives the time when that began. An expression runs on after
 * its endpoint is paused, and the API does not tell when it has ended.
 */
export async function untilChildrenIdle(pid: number, idleMs: number, signal: AbortSignal): Promise<number> {
  const deadline = clock() + PATIENCE_MS;
  let idleSince = clock();
  let looksAwake = new Map<number, number>();
  while (clock() < idleSince + idleMs) {
    if (clock() > deadline) throw new Error("The worker's sandboxes never came to rest. Try a lower --rate.");
    await sleep(LOOK_EVERY_MS, undefined, { signal });
    looksAwake = new Map(awakeChildrenOf(pid).map((child) => [child, (looksAwake.get(child) ?? 0) + 1]));
    if (Math.max(...looksAwake.values()) >= LOOKS_IN_A_ROW) idleSince = clock() + LOOK_EVERY_MS;
  }
  return idleSince;
}
