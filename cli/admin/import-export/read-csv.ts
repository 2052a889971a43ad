import { CsvError, parse } from "csv-parse/sync";
import type { InputRow } from "@/cli/common/input";
import { unescapeFormula } from "@/lib/contract/csv";
import { findColumn, includesName, NO_SUCH_COLUMN } from "./columns";
import type { InputErrors } from "@/lib/features/import-export/input-errors";

interface Line {
  line: number;
  cells: string[];
}

/** Spreadsheets turn a long number, such as a numeric id or secret, into scientific notation. */
const ROUNDED = /^\d([.,]\d+)?E\+\d+$/;

/** A numeric id as a spreadsheet shows or protects it: 1,234,567 or '00123 or ="00123". Each is a valid id too. */
const FORMATTED_NUMBER = /^(\d{1,3}([,']\d{3})+|'\d+|="\d+")$/;

/** How database clients write a missing value. In quotes, it is text. */
const SQL_NULL = /^(NULL|null|\\N)$/;

const isFilled = (cell: string) => cell.trim() !== "";

export function readCsv(text: string, ignore: string[], errors: InputErrors): InputRow[] {
  // The header's first delimiter. No column's name holds one, whereas the cells below it may hold any.
  const delimiter =
    /(?:^|[,;\t|]) *"?tenant"? *([,;\t|])|([,;\t|]) *"?tenant"? *$/im.exec(text)?.slice(1).join("") ?? ",";
  const lines = splitCells(text, delimiter, errors).filter(({ cells }) => cells.some(isFilled));
  // A title above the header fills one cell, and so does Excel's "sep=".
  const [header, ...rest] = lines.slice(
    Math.max(
      lines.findIndex(({ cells }) => cells.filter(isFilled).length > 1),
      0,
    ),
  );
  if (!header) return [];
  const ignored = header.cells.map((name) => includesName(ignore, name));
  const columns = header.cells.map((name, n) => (ignored[n] ? undefined : findColumn(name)));
  if (!columns.includes("tenant")) {
    errors.add(
      header.line,
      'The first row must name the columns, and one must be "tenant": tenant,url,event_types,secret.',
    );
    return [];
  }
  const before = errors.found.length;
  header.cells.forEach((name, n) => {
    if (isFilled(name) && !columns[n] && !ignored[n]) errors.add(header.line, NO_SUCH_COLUMN, name);
    if (columns[n] && columns.indexOf(columns[n]) < n)
      errors.add(header.line, "This column appears twice. Remove one of the two.", name);
  });
  if (errors.found.length > before) return [];

  const width = header.cells.findLastIndex(isFilled) + 1;
  return rest.flatMap(({ line, cells }) => {
    const fields: InputRow["fields"] = {};
    const reject = (message: string, column?: string) => (errors.add(line, message, column), []);
    if (cells.length < width)
      return reject(
        `The row has ${cells.length} of the header's ${width} cells. Check whether the file is truncated.`,
      );
    for (const [n, cell] of cells.entries()) {
      const column = columns[n];
      if ((column === "tenant" || column === "secret") && ROUNDED.test(cell))
        return reject("A spreadsheet has rounded this value. Load the column as text.", column);
      if (column === "tenant" && FORMATTED_NUMBER.test(cell)) {
        const hint = "Write only its digits, or use JSON Lines if the id really has this form.";
        return reject(`${cell} looks like a number that a spreadsheet has formatted. ${hint}`, column);
      }
      if (column) fields[column] = unescapeFormula(cell);
      else if (isFilled(cell) && !ignored[n])
        return reject(`Cell ${n + 1} has no column. Quote a value that holds a "${delimiter}".`);
    }
    return [{ line, fields }];
  });
}

/** Counts lines here, because the parser reports a row's last line and counts a quoted CRLF twice. */
function splitCells(text: string, delimiter: string, errors: InputErrors): Line[] {
  const lines: Line[] = [];
  let line = 1;
  try {
    parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      trim: true,
      relax_column_count: true,
      cast: (cell, { quoting }) => (!quoting && SQL_NULL.test(cell) ? "" : cell),
      on_record(cells: string[]) {
        lines.push({ line, cells });
        line += cells.join(" ").split(/\r\n?|\n/).length;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    errors.add(
      line,
      'A quote is out of place or never closed. Put quotes around the whole cell, and write a quote inside the cell as "".',
    );
  }
  return lines;
}
