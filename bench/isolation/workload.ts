import type { Latency, Phase } from "@/bench/phase";
import type { Target } from "@/bench/targets";
import type { Scaled, Workload } from "@/bench/workloads";
import { BYSTANDERS, bystandersTraffic, equipBystanders } from "./bystanders";
import { arrangeTrouble } from "./trouble";
import {
  catastrophicPattern,
  endlessLoop,
  endlessRegex,
  hangingTokenServer,
  harmless,
  hugeBuffer,
  hugeHeap,
  hugeJoin,
  longEnum,
  longLoop,
  nestedAnyOf,
  quadraticItems,
  type Recruit,
} from "./troublemakers";

/**
 * The p50's bound is the one by which the `latency` workload counts two senders as equal. The p99 of a few hundred
 * events moves by 10 ms or more between like phases, while waiting once for a runaway or a new process costs over 100.
 */
const MOST_ADDED: Latency = { p50Ms: 2, p99Ms: 25 };

/**
 * Beside those that break a limit are some that stay under one, and could keep a shared thread or process busy.
 * The harshest is first, since a smaller run takes them from the top.
 */
const TROUBLES: Record<string, [tenants: number, Recruit][]> = {
  harmless: [[8, harmless]],
  endless: [
    [1, endlessRegex],
    [1, endlessLoop],
    [4, longLoop(45_000)],
    [2, longLoop(2500)],
  ],
  memory: [
    [3, hugeJoin],
    [3, hugeBuffer],
    [2, hugeHeap],
  ],
  patterns: [
    [4, catastrophicPattern("^(a+)+$")],
    [4, catastrophicPattern("^(.*a){20}$")],
  ],
  schemas: [
    [1, longEnum],
    [3, nestedAnyOf],
    [4, quadraticItems(3000)],
  ],
  tokens: [[8, hangingTokenServer]],
};

const bystandersBeside = (recruits: Recruit[], eachPerSecond: number): Phase => ({
  contender: "hookhaul",
  groups: BYSTANDERS,
  prepare: bystandersTraffic(eachPerSecond),
  async arrange(stage) {
    await equipBystanders(stage);
    return arrangeTrouble(stage, recruits);
  },
});

const harmBy = (trouble: string, key: keyof Latency): Target => ({
  label: `${key.slice(0, 3)} ms of the worst-hit kind, ${trouble} - alone`,
  bound: { atMost: MOST_ADDED[key] },
  phases: [trouble, "alone"],
  valueOf: (beside, alone) =>
    Math.max(...Object.entries(alone.groups).map(([name, usual]) => beside.groups[name]![key] - usual[key])),
});

export function isolation(scaled: Scaled, eachPerSecond: number): Workload {
  const troubled = Object.entries(TROUBLES).map(([name, cast]) => {
    const recruits = cast.flatMap(([tenants, recruit]) => Array<Recruit>(tenants).fill(recruit));
    return [name, bystandersBeside(recruits.slice(0, scaled(recruits.length)), eachPerSecond)] as const;
  });
  return {
    title: `Four kinds of bystander at ${eachPerSecond} events a second each, alone and beside troublemakers`,
    phases: { alone: bystandersBeside([], eachPerSecond), ...Object.fromEntries(troubled) },
    targets: Object.keys(TROUBLES).flatMap((trouble) => [harmBy(trouble, "p50Ms"), harmBy(trouble, "p99Ms")]),
  };
}
