import { styleText } from "node:util";
import { z } from "zod";

const COLORS = { debug: "gray", info: "green", warn: "yellow", error: "red", fatal: "red" } as const;

const logEntry = z.looseObject({
  time: z.iso.datetime(),
  level: z.enum(["debug", "info", "warn", "error", "fatal"]),
  name: z.string(),
  msg: z.string().default(""),
  err: z.looseObject({ stack: z.string().optional() }).optional(),
});

/** Formats a JSON log line for a terminal. Any other line is returned unchanged. */
export function readableLogLine(line: string): string {
  const entry = parseEntry(line);
  if (!entry) return line;
  const { time, level, name, msg, err, pid, hostname, ...fields } = entry;
  const head = [
    styleText("dim", new Date(time).toLocaleTimeString("en-GB")),
    styleText(COLORS[level], level.padEnd(5)),
    styleText("dim", name.padEnd(6)),
    stripControlCharacters(msg),
    ...Object.entries(fields).map(([key, value]) => styleText("dim", `${key}=`) + formatValue(value)),
  ];
  const cause = err ? (err.stack ?? JSON.stringify(err)).split("\n") : [];
  return [
    head.join(" "),
    ...cause.map((text) => styleText("dim", `    ${stripControlCharacters(text)}`)),
  ].join("\n");
}

function parseEntry(line: string) {
  try {
    return logEntry.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

const formatValue = (value: unknown) =>
  stripControlCharacters(
    typeof value === "string" && /^[^\s"]+$/.test(value) ? value : JSON.stringify(value),
  );

/** Text from a receiver or a tenant must not inject terminal escape codes. */
export const stripControlCharacters = (text: string) => text.replace(/\p{Cc}/gu, "\uFFFD");
