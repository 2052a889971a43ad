/** A spreadsheet runs a cell that starts with one of these, or with its full-width twin. */
const FORMULA_START = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

type Value = string | number | null | undefined;

function csvCell(value: Value): string {
  const text = String(value ?? "");
  return `"${FORMULA_START.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** Without the byte order mark, Excel does not read the file as UTF-8. */
export const csvHead = (columns: string[]) => `\uFEFF${columns.join(",")}\r\n`;

export const csvLine = (values: Value[]) => `${values.map(csvCell).join(",")}\r\n`;
