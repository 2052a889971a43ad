/** Rounds to a whole number from 100 up, and to three digits below 100. */
export const formatNumber = (value: number) =>
  value.toLocaleString(
    "en-US",
    Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );

/** Markdown that also lines up in a terminal. The first `textColumns` are left-aligned. */
export function markdownTable(head: string[], rows: string[][], textColumns = 1): string {
  const widths = head.map((title, n) => Math.max(3, title.length, ...rows.map((row) => row[n]!.length)));
  const rule = widths.map((width, n) => (n < textColumns ? "-" : ":").padStart(width, "-"));
  const pad = (cell: string, n: number) =>
    n < textColumns ? cell.padEnd(widths[n]!) : cell.padStart(widths[n]!);
  return [head, rule, ...rows].map((cells) => `| ${cells.map(pad).join(" | ")} |`).join("\n");
}
