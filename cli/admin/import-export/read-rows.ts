import { readJsonLines, type InputRow } from "@/cli/common/input";
import { invalidField } from "@/lib/contract/errors";
import { RawJson } from "@/lib/contract/raw-json";
import type { InputErrors } from "@/lib/features/import-export/input-errors";
import { parseImportRow, type ImportRow } from "@/lib/features/import-export/row";
import { findColumn, includesName, NO_SUCH_COLUMN, parseCell, type Values } from "./columns";
import { readCsv } from "./read-csv";

export interface ReadOptions {
  /** Defaults for every endpoint, which a row's own config overrides. */
  config?: object;
  ignore?: string[];
}

export function readImportRows(
  text: string,
  { config, ignore = [] }: ReadOptions,
  errors: InputErrors,
): ImportRow[] {
  const rows = /^\s*[[{]/.test(text)
    ? readJsonLines(text, ["tenant", "filters.*.filter"], errors)
    : readCsv(text, ignore, errors);
  return rows.flatMap(
    ({ line, fields }) =>
      errors.check(line, () => parseImportRow(line, valuesOf(fields, ignore), config)) ?? [],
  );
}

function valuesOf(fields: InputRow["fields"], ignore: string[]): Values {
  const values: Values = {};
  for (const [name, raw] of Object.entries(fields)) {
    if (includesName(ignore, name)) continue;
    const column = findColumn(name);
    if (!column) throw invalidField(name, NO_SUCH_COLUMN);
    // A customer's id is often a number, which may have more digits than a double.
    const given: unknown =
      raw instanceof RawJson ? (raw.kind === "number" ? raw.text : JSON.parse(raw.text)) : raw;
    const value = typeof given === "string" ? parseCell(column, given) : given;
    if (value != null) values[column] = value;
  }
  return values;
}
