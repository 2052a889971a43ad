import type { Measure } from "./measures";

export interface MeasureResult extends Measure {
  violated: boolean;
}

export interface ScenarioResult {
  scenario: string;
  title: string;
  measures: MeasureResult[];
}

export function evaluateMeasures(measure: Measure, checkLatencies: boolean): MeasureResult {
  const limit = measure.unit && !checkLatencies ? undefined : measure.limit;
  return { ...measure, limit, violated: limit !== undefined && !(measure.value <= limit) };
}

const amount = (value: number, unit?: string) => value.toLocaleString("en-US") + (unit ? ` ${unit}` : "");
const limitOf = ({ limit, unit }: Measure) => (limit === undefined ? "" : amount(limit, unit));

export function describe({ title, measures }: ScenarioResult): string {
  const width = Math.max(...measures.map(({ label }) => label.length));
  const lines = measures.flatMap((measure) => {
    const { label, value, unit, limit, violated, examples = [] } = measure;
    const status = limit === undefined ? "" : `${violated ? "VIOLATED" : "ok"} (limit ${limitOf(measure)})`;
    return [
      `  ${label.padEnd(width)} ${amount(value, unit).padStart(10)}  ${status}`.trimEnd(),
      ...examples.map((example) => `      ${example}`),
    ];
  });
  return ["", title, ...lines].join("\n");
}

/** The table for docs/reliability.md, a column for each seed. Past the first scenario, counts that must be 0 are summed. */
export function resultTable(runs: { seed: number; outcomes: ScenarioResult[] }[]): string {
  const columns = runs.map(({ outcomes }) => outcomes.flatMap(rowsOf));
  const rows = columns[0]!.map((row, n) => [
    row.label,
    limitOf(row),
    ...columns.map((column) => (row.isHeading ? "" : amount(column[n]!.value, row.unit))),
  ]);
  const head = ["Measure", "Limit", ...runs.map(({ seed }) => `Seed ${seed}`)];
  return [head, head.map((_, n) => (n === 0 ? "---" : "--:")), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

function rowsOf({ title, measures }: ScenarioResult, index: number): (Measure & { isHeading?: true })[] {
  const heading = { label: `**${title}**`, value: 0, isHeading: true } as const;
  if (index === 0) return [heading, ...measures];
  const value = measures.reduce((sum, measure) => sum + (measure.limit === 0 ? measure.value : 0), 0);
  return [
    heading,
    ...measures.filter(({ limit }) => limit !== 0),
    { label: "Losses, unexplained duplicates and other violations", value, limit: 0 },
  ];
}
