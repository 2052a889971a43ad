import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { readableLogLine } from "@/cli/launcher/readable-log";

const line = (fields) =>
  readableLogLine(
    JSON.stringify({ level: "warn", time: new Date(2027, 0, 1, 9, 5, 7), pid: 1, name: "worker", ...fields }),
  );

test("a log line becomes its time, level, source, message and fields", () => {
  const shown = line({ msg: "attempt", status: 503, reason: "two words", err: { stack: "Error: x\n at y" } });
  expect(stripVTControlCharacters(shown)).toBe(
    '09:05:07 warn  worker attempt status=503 reason="two words"\n    Error: x\n     at y',
  );
});

test("escape codes in a value do not reach the terminal", () => {
  expect(line({ msg: "\u001b[2J", response: "\u001b[2J" })).not.toContain("\u001b[2J");
});

test("other output passes unchanged", () => {
  expect(["Compiled /docs", "{}", "7"].map(readableLogLine)).toEqual(["Compiled /docs", "{}", "7"]);
});
