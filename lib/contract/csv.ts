/** Spreadsheets evaluate a cell that starts with one of these characters, or with its full-width form. */
const FORMULA_START = /^'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

type Value = string | number | null | undefined;

/** An apostrophe makes a formula plain text. Values that only look escaped get one too, so `unescapeFormula` is exact. */
function csvCell(value: Value): string {
  const text = String(value ?? "");
  return `"${FORMULA_START.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

export const unescapeFormula = (cell: string): string =>
  cell.startsWith("'") && FORMULA_START.test(cell) ? cell.slice(1) : cell;

/** Without the byte order mark, Excel does not read the file as UTF-8. */
export const csvHeader = (columns: string[]) => `\uFEFF${columns.join(",")}\r\n`;

export const csvLine = (values: Value[]) => `${values.map(csvCell).join(",")}\r\n`;
