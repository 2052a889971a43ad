import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { HookhaulError } from "@/lib/contract/errors";
import { parseWithRawJson } from "@/lib/contract/raw-json";
import { StartupError } from "@/lib/platform/process/startup-error";
import { pluralize, print, type OutputOptions } from "./output";
import { stripControlCharacters } from "@/cli/launcher/readable-log";

const SHOWN_FAULTS = 30;

export interface InputRow {
  line: number;
  fields: Record<string, unknown>;
}

/** What is wrong with a file, gathered so that one run shows all of it. */
export class InputErrors {
  readonly found: { line: number; field: string; message: string }[] = [];

  add(line: number, message: string, field = ""): void {
    this.found.push({ line, field, message });
  }

  /** Gives undefined if `work` is refused, and notes why. */
  check<Result>(line: number, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof HookhaulError)) throw error;
      for (const { field, message } of error.errors ?? [{ field: "", message: error.message }]) {
        this.add(line, message, field);
      }
      return undefined;
    }
  }

  throwIfAny(options: OutputOptions, outcome: string): void {
    if (this.found.length === 0) return;
    const errors = this.found.toSorted((a, b) => a.line - b.line);
    if (options.json) print(options, { errors }, "");
    const lines = errors
      .slice(0, SHOWN_FAULTS)
      .map(({ line, field, message }) =>
        stripControlCharacters(`Line ${line}: ${field && `${field}: `}${message}`),
      );
    const rest = errors.length > SHOWN_FAULTS ? ", which --json lists in full" : "";
    throw new StartupError(
      [...lines, `${outcome} Mend the ${pluralize(errors.length, "error")}${rest}.`].join("\n"),
    );
  }
}

/** `-` is standard input. */
export async function readText(file: string): Promise<string> {
  try {
    const bytes = await buffer(file === "-" ? process.stdin : createReadStream(file));
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ERR_ENCODING_INVALID_ENCODED_DATA")
      throw new StartupError(`Cannot read ${file} (${message}).`);
  }
  throw new StartupError(`${file} is not UTF-8 text. Save it as UTF-8: in a spreadsheet, as "CSV UTF-8".`);
}

/** The values at the `verbatim` paths keep their text. JSON.parse's message is left out, as it quotes the line. */
export function readJsonLines(
  text: string,
  rawJsonInBody: readonly string[],
  faults: InputErrors,
): InputRow[] {
  if (/^\s*(\[|\{\s*[\r\n])/.test(text)) {
    throw new StartupError(
      "This is JSON, not JSON Lines. Put each object on one line: `jq -c '.[]'` does so.",
    );
  }
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    const [line, source] = [index + 1, written.trim()];
    if (source === "") return [];
    try {
      if (source.startsWith("{"))
        return [{ line, fields: parseWithRawJson(source, rawJsonInBody) as InputRow["fields"] }];
      faults.add(line, "Give one JSON object on each line.");
    } catch {
      faults.add(line, "This is not valid JSON. Is it cut short, or does it end in a comma?");
    }
    return [];
  });
}
