import { medianOf } from "./percentile";
import type { Measurement } from "./phase";
import { formatNumber, markdownTable } from "./table";
import type { Round, TargetResult } from "./targets";
import { ROLES } from "./usage";

export interface Result {
  workload: string;
  title: string;
  rounds: Round[];
  verdicts: TargetResult[];
}

export const summaryOf = ({ perSecond, deliveries, seconds, p50Ms, p99Ms }: Measurement) =>
  `${formatNumber(perSecond)} a second (${formatNumber(deliveries)} in ${formatNumber(seconds)} s), p50 ${formatNumber(p50Ms)} ms, p99 ${formatNumber(p99Ms)} ms`;

/** Medians over the rounds. A process's cell has its CPU time, that time for each delivery, and its peak memory. */
export function phaseTable({ title, rounds }: Result): string {
  const rows = Object.keys(rounds[0]!).map((name) => {
    const median = (read: (measurement: Measurement) => number) =>
      formatNumber(medianOf(rounds, (round) => read(round[name]!)));
    const processes = ROLES.map((role) => {
      if (!rounds[0]![name]!.usage[role]) return "";
      const cpu = median(({ usage }) => usage[role]!.cpuS);
      const each = median(({ usage, deliveries }) => (usage[role]!.cpuS / deliveries) * 1e6);
      return `${cpu} s, ${each} µs, ${median(({ usage }) => usage[role]!.peakMb)} MB`;
    });
    const figures = (["perSecond", "p50Ms", "p99Ms"] as const).map((key) => median((each) => each[key]));
    return [name, ...figures, ...processes];
  });
  return `${title}\n\n${markdownTable(["Phase", "A second", "p50 ms", "p99 ms", ...ROLES], rows)}`;
}

export function targetTable(results: Result[]): string {
  const rows = results.flatMap(({ workload, verdicts }) =>
    verdicts.map(({ label, bound, rounds, value, met }) => [
      workload,
      label,
      rounds.map(formatNumber).join("  "),
      formatNumber(value),
      "atLeast" in bound ? `≥ ${formatNumber(bound.atLeast)}` : `≤ ${formatNumber(bound.atMost)}`,
      met ? "yes" : "NO",
    ]),
  );
  return markdownTable(["Workload", "Measure", "Rounds", "Result", "Target", "Met"], rows, 2);
}
