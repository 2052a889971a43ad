import { formatLatency, type Latency } from "@/bench/latency";
import { percentile } from "@/bench/percentile";
import { formatNumber, markdownTable } from "@/bench/table";
import type { ByKind, Observation } from "./round";

/**
 * The p50's bound is the one by which the `latency` workload counts two senders as equal. The p99 of a few hundred
 * events moves by 10 ms or more between like spans.
 */
export const MOST_ADDED: Latency = { p50Ms: 2, p99Ms: 25 };

/** A median of p99s would not show a few events that waited for a runaway, which runs for a second at least. */
export const MOST_ADDED_TO_LONGEST_MS = 500;

/** Medians over the rounds. What is added is that of the worst-hit kind of bystander. */
export interface Harm {
  name: string;
  calm: Latency;
  entry: Latency;
  stay: Latency;
  /** What the calm after a visit adds to the one before it. Harm that lingered would make the other figures too low. */
  aftermath: Latency;
  /** The most that any stay added to the slowest event of the calm before it. */
  addedToLongestMs: number;
  roundsWithin: number;
  staySeconds: number;
  busyShare: number;
  met: boolean;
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

const longestOf = (kinds: ByKind) => Math.max(...Object.values(kinds).map(({ longestMs }) => longestMs));

const isWithin = ({ p50Ms, p99Ms }: Latency) => p50Ms <= MOST_ADDED.p50Ms && p99Ms <= MOST_ADDED.p99Ms;

export function harmOf(name: string, rounds: Observation[]): Harm {
  // Of an even number of rounds, 51 takes the worse of the middle two.
  const median = (read: (round: Observation) => number) => percentile(rounds.map(read), 51);
  const medians = (read: (round: Observation) => Latency) =>
    byPercentile((key) => median((round) => read(round)[key]));
  const entry = medians((round) => added(round.entry, round.calm));
  const stay = medians((round) => added(round.stay, round.calm));
  const aftermath = medians(({ before, after }) => added(after, before));
  const addedToLongestMs = Math.max(
    ...rounds.map((round) => longestOf(round.stay) - longestOf(round.before)),
  );
  return {
    name,
    calm: medians(({ calm }) => slowest(calm)),
    entry,
    stay,
    aftermath,
    addedToLongestMs,
    roundsWithin: rounds.filter((round) =>
      [round.entry, round.stay].every((span) => isWithin(added(span, round.calm))),
    ).length,
    staySeconds: median(({ staySeconds }) => staySeconds),
    busyShare: median(({ busyShare }) => busyShare),
    met: [entry, stay, aftermath].every(isWithin) && addedToLongestMs <= MOST_ADDED_TO_LONGEST_MS,
  };
}

export const summaryOf = ({ name, calm, entry, stay }: Harm) =>
  `${name}: calm ${formatLatency(calm)}; entry adds ${formatLatency(entry)}; stay adds ${formatLatency(stay)}`;

const pair = ({ p50Ms, p99Ms }: Latency) => `${p50Ms.toFixed(1)}, ${p99Ms.toFixed(1)}`;

const COLUMNS: Record<string, (harm: Harm) => string> = {
  Visitors: ({ name }) => name,
  Busy: ({ busyShare }) => `${(busyShare * 100).toFixed(0)}%`,
  Calm: ({ calm }) => pair(calm),
  "Entry adds": ({ entry }) => pair(entry),
  "Stay adds": ({ stay }) => pair(stay),
  Aftermath: ({ aftermath }) => pair(aftermath),
  "Added to longest": ({ addedToLongestMs }) => addedToLongestMs.toFixed(0),
  "Stay, s": ({ staySeconds }) => formatNumber(staySeconds),
  "Rounds within": ({ roundsWithin }) => String(roundsWithin),
  Met: ({ met }) => (met ? "yes" : "NO"),
};

export const harmTable = (harms: Harm[]) =>
  markdownTable(
    Object.keys(COLUMNS),
    harms.map((harm) => Object.values(COLUMNS).map((cell) => cell(harm))),
  );
