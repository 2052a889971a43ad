import { csvHeader, csvLine } from "@/lib/contract/csv";
import { RawJson, stringifyWithRawJson } from "@/lib/contract/raw-json";
import { exportedDeadLetter, type ExportedDeadLetter } from "@/lib/contract/schemas/dead-letter";

/** The portal exports for one tenant. */
const COLUMNS = exportedDeadLetter.omit({ tenant: true }).keyof().options;

/** In valid JSON, a line break is always white space between tokens. */
const onOneLine = (json: string) => new RawJson(json.replace(/[\r\n]+/g, " "));

export const EXPORT_FORMATS = {
  CSV: {
    extension: "csv",
    type: "text/csv",
    head: csvHeader(COLUMNS),
    line: (row: ExportedDeadLetter) => csvLine(COLUMNS.map((column) => row[column])),
  },
  "JSON Lines": {
    extension: "jsonl",
    type: "application/jsonl",
    head: "",
    line: (row: ExportedDeadLetter) =>
      `${stringifyWithRawJson({ ...row, payload: row.payload && onOneLine(row.payload) })}\n`,
  },
};

export type ExportFormat = keyof typeof EXPORT_FORMATS;
