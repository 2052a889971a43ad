import { RawJson, stringifyKeeping } from "@/lib/contract/raw-json";
import { exportedDeadLetter, type ExportedDeadLetter } from "@/lib/contract/schemas/dead-letter";

const COLUMNS = exportedDeadLetter.keyof().options;

/** A spreadsheet runs a cell that starts with one of these, or with its full-width twin. */
const FORMULA_START = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function csvCell(value: string | number | null): string {
  const text = String(value ?? "");
  return `"${FORMULA_START.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** In valid JSON, a line break is always white space between tokens. */
const onOneLine = (json: string) => new RawJson(json.replace(/[\r\n]+/g, " "));

export const EXPORT_FORMATS = {
  CSV: {
    extension: "csv",
    type: "text/csv",
    // Without the byte order mark, Excel does not read the file as UTF-8.
    head: `\uFEFF${COLUMNS.join(",")}\r\n`,
    line: (row: ExportedDeadLetter) => `${COLUMNS.map((column) => csvCell(row[column])).join(",")}\r\n`,
  },
  "JSON Lines": {
    extension: "jsonl",
    type: "application/jsonl",
    head: "",
    line: (row: ExportedDeadLetter) =>
      `${stringifyKeeping({ ...row, payload: row.payload && onOneLine(row.payload) })}\n`,
  },
};

export type ExportFormat = keyof typeof EXPORT_FORMATS;
