import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { statusFields } from "@/bench/proc";

const LOOK_EVERY_MS = 100;
const IDLE_LOOKS = 10;
const ASLEEP = "S";

const awakeChildrenOf = (pid: number) =>
  (readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [])
    .map(Number)
    .filter((child) => statusFields(child)[0] !== ASLEEP);

/**
 * An expression runs on after its endpoint is paused, and the API does not tell when it has ended. A bystander's is too
 * brief to be seen twice in a row.
 */
export async function untilChildrenIdle(pid: number, signal: AbortSignal): Promise<void> {
  let before: number[] = [];
  for (let idleLooks = 0; idleLooks < IDLE_LOOKS;) {
    await sleep(LOOK_EVERY_MS, undefined, { signal });
    const awake = awakeChildrenOf(pid);
    idleLooks = awake.some((child) => before.includes(child)) ? 0 : idleLooks + 1;
    before = awake;
  }
}
