import { SingleBar } from "cli-progress";
import { stringifyWithRawJson } from "@/lib/contract/raw-json";
import { stripControlCharacters } from "@/cli/launcher/readable-log";

export interface OutputOptions {
  json?: boolean;
}

export type Columns<Item> = Record<string, (item: Item) => unknown>;

/** In valid JSON, a line break or a tab is always white space between tokens. */
export const jsonLine = (value: object): string =>
  escapeControlCharacters(stringifyWithRawJson(value).replace(/[\r\n\t]+/g, " "));

/** JSON allows these control characters inside a string, and a terminal would obey them. */
export const escapeControlCharacters = (json: string): string =>
  json.replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

/** Results go to standard output and all else to standard error, so that a script can capture them. */
export function print({ json }: OutputOptions, value: object, text: string): void {
  console.log(json ? jsonLine(value) : text);
}

export function cellOf(value: unknown): string {
  const parts = [value ?? "-"].flat().map((part) => (typeof part === "object" ? jsonLine(part) : part));
  return stripControlCharacters(parts.join(",")) || "-";
}

export function printFields(options: OutputOptions, item: object): void {
  const width = Math.max(...Object.keys(item).map((name) => name.length));
  const lines = Object.entries(item).map(([name, value]) => {
    return `${name.padEnd(width)}  ${cellOf(value)}`;
  });
  print(options, item, lines.join("\n"));
}

export async function printList<Item extends object>(
  options: OutputOptions,
  items: AsyncIterable<Item> | Item[],
  columns: Columns<Item>,
): Promise<void> {
  const rows = [Object.keys(columns).map((name) => name.toUpperCase())];
  for await (const item of items) {
    if (options.json) print(options, item, "");
    else rows.push(Object.values(columns).map((valueOf) => cellOf(valueOf(item))));
  }
  if (options.json) return;
  if (rows.length === 1) return console.error("No results.");
  const widths = rows[0]!.map((_name, n) => rows.reduce((max, row) => Math.max(max, row[n]!.length), 0));
  const lines = rows.map((row) => row.map((cell, n) => cell.padEnd(widths[n]!)).join("  "));
  console.log(lines.map((line) => line.trimEnd()).join("\n"));
}

export const pluralize = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

/** Shows a bar on standard error while `work` runs, if that is a terminal. */
export async function withProgress<Result>(
  total: number,
  unit: string,
  work: (bar: SingleBar) => Promise<Result>,
): Promise<Result> {
  const format = `[{bar}] {value}/{total} ${unit}, {eta_formatted} left`;
  const bar = new SingleBar({ format, barsize: 30, clearOnComplete: true, linewrap: true, etaBuffer: 500 });
  bar.start(total, 0);
  try {
    return await work(bar);
  } finally {
    bar.stop();
  }
}
