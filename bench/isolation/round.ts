import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { clock } from "@/bench/clock";
import { latencyOf } from "@/bench/latency";
import { Load } from "@/bench/load/load";
import { checkArrivals } from "@/bench/receiver/check";
import { BYSTANDERS, bystandersTraffic } from "./bystanders";
import type { Stage } from "./stage";
import type { Visit } from "./visit";

export type ByKind = Record<string, ReturnType<typeof latencyOf>>;

/** The bystanders' latency around one visit. */
export interface Observation {
  before: ByKind;
  after: ByKind;
  /** Of both together, so that a machine that drifts favours neither side. */
  calm: ByKind;
  /** The visit's first seconds, as long as a calm. */
  entry: ByKind;
  /** All of it. */
  stay: ByKind;
  staySeconds: number;
  /** How much of the machine was in use in the round's first calm. */
  busyShare: number;
}

export interface Pace {
  /** Events a second of each kind of bystander. */
  rate: number;
  /** How long a calm lasts, and a visit at least. */
  seconds: number;
}

type Span = [from: number, to: number];

/** Calms and visits take turns under one unbroken load. Every bystander's event must arrive once. */
export async function runRound(stage: Stage, visits: [string, Visit][], { rate, seconds }: Pace) {
  const { sender, receiver, customers, signal } = stage;
  const load = new Load(sender, receiver, signal);
  const stays: { name: string; from: number; to: number }[] = [];
  const calmMs = seconds * 1000;
  let isOver = false;

  async function takeTurns(): Promise<number> {
    const busyShare = await busyShareDuring(sleep(calmMs, undefined, { signal }));
    for (const [name, visit] of visits) {
      const from = clock();
      const to = await visit(seconds);
      stays.push({ name, from, to });
      await sleep(Math.max(to + calmMs - clock(), 0), undefined, { signal });
    }
    return busyShare;
  }
  const [, busyShare] = await Promise.all([
    load.pace(bystandersTraffic(customers.tenants), rate * Object.keys(BYSTANDERS).length, () => !isOver),
    takeTurns().finally(() => (isOver = true)),
  ]);
  await load.untilArrived(load.owed);
  const arrivals = await receiver.ask("take");
  checkArrivals(customers.endpoints, load.sent, arrivals);

  function during(...spans: Span[]): ByKind {
    const sent = load.sent.filter(({ at }) => spans.some(([from, to]) => from <= at && at < to));
    const kinds = Object.entries(BYSTANDERS).map(([kind, group]) => {
      const own = sent.filter(({ event }) => event.tenant.group === group);
      return [kind, latencyOf(own, arrivals)] as const;
    });
    return Object.fromEntries(kinds);
  }
  return Object.fromEntries(
    stays.map(({ name, from, to }): [string, Observation] => [
      name,
      {
        before: during([from - calmMs, from]),
        after: during([to, to + calmMs]),
        calm: during([from - calmMs, from], [to, to + calmMs]),
        entry: during([from, from + calmMs]),
        stay: during([from, to]),
        staySeconds: (to - from) / 1000,
        busyShare,
      },
    ]),
  );
}

async function busyShareDuring(time: Promise<unknown>): Promise<number> {
  const idleMs = () => cpus().reduce((sum, { times }, _n, all) => sum + times.idle / all.length, 0);
  const [idleBefore, since] = [idleMs(), clock()];
  await time;
  return 1 - (idleMs() - idleBefore) / (clock() - since);
}
