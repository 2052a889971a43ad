import { inWords, type Latency } from "@/bench/latency";
import { percentile } from "@/bench/percentile";
import { figure, markdownTable } from "@/bench/table";
import { CONTROL } from "./casts";
import type { ByKind, Observation } from "./round";

/**
 * The p50's bound is the one by which the `latency` workload counts two senders as equal. The p99 of a few hundred
 * events moves by 10 ms or more between like spans, while waiting once for a runaway or a new process costs over 100.
 */
export const MOST_ADDED: Latency = { p50Ms: 2, p99Ms: 25 };

/** Medians over the rounds. `entry` and `stay` are what was added to the latency of the worst-hit kind of bystander. */
export interface Harm {
  name: string;
  calm: Latency;
  entry: Latency;
  stay: Latency;
  staySeconds: number;
  busyShare: number;
  /** Undefined for the control. */
  met: boolean | undefined;
}

const byPercentile = (read: (key: keyof Latency) => number): Latency => ({
  p50Ms: read("p50Ms"),
  p99Ms: read("p99Ms"),
});

const added = (beside: ByKind, calm: ByKind) =>
  byPercentile((key) =>
    Math.max(...Object.entries(calm).map(([kind, usual]) => beside[kind]![key] - usual[key])),
  );

const slowest = (kinds: ByKind) =>
  byPercentile((key) => Math.max(...Object.values(kinds).map((kind) => kind[key])));

export function harmOf(name: string, rounds: Observation[]): Harm {
  // Of an even number of rounds, 51 takes the worse of the middle two.
  const median = (read: (round: Observation) => number) => percentile(rounds.map(read), 51);
  const medians = (read: (round: Observation) => Latency) =>
    byPercentile((key) => median((round) => read(round)[key]));
  const entry = medians((round) => added(round.entry, round.calm));
  const stay = medians((round) => added(round.stay, round.calm));
  const isWithin = ({ p50Ms, p99Ms }: Latency) => p50Ms <= MOST_ADDED.p50Ms && p99Ms <= MOST_ADDED.p99Ms;
  return {
    name,
    calm: medians(({ calm }) => slowest(calm)),
    entry,
    stay,
    staySeconds: median(({ staySeconds }) => staySeconds),
    busyShare: median(({ busyShare }) => busyShare),
    met: name === CONTROL ? undefined : isWithin(entry) && isWithin(stay),
  };
}

export const summaryOf = ({ name, calm, entry, stay }: Harm) =>
  `${name}: calm ${inWords(calm)}; entry adds ${inWords(entry)}; stay adds ${inWords(stay)}`;

export function harmTable(harms: Harm[]): string {
  const pair = ({ p50Ms, p99Ms }: Latency) => `${p50Ms.toFixed(1)}, ${p99Ms.toFixed(1)}`;
  const rows = harms.map(({ name, calm, entry, stay, staySeconds, busyShare, met }) => [
    name,
    `${(busyShare * 100).toFixed(0)}%`,
    pair(calm),
    pair(entry),
    pair(stay),
    figure(staySeconds),
    met === undefined ? "" : met ? "yes" : "NO",
  ]);
  return markdownTable(["Visitors", "Busy", "Calm", "Entry adds", "Stay adds", "Stay, s", "Met"], rows);
}
