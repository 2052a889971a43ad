import type { FieldError, HookhaulError } from "@/lib/contract/errors";

/** What a field's number is entered in. `size` is one of them in the API's unit: 1000 for seconds against `_ms`. */
export interface Unit {
  name: string;
  size?: number;
}

const LIMIT = /^Give (at most|at least) (-?[\d,.]+)\.$/;

/** A field's error in the words of a form. The API words its errors for programs. */
export function fieldErrorText({ message }: FieldError, unit?: Unit): string {
  const [, bound, limit] = LIMIT.exec(message) ?? [];
  if (limit && unit) {
    const amount = Number(limit.replaceAll(",", "")) / (unit.size ?? 1);
    const name = amount === 1 ? unit.name.replace(/s$/, "") : unit.name;
    return `Enter ${bound} ${amount.toLocaleString("en", { maximumFractionDigits: 6 })} ${name}.`;
  }
  if (message === "Give at least 1 character.") return "This is required.";
  return message.replace(/^Give /, "Enter ");
}

/** Any error as text for a page, without the API's field names. */
export function errorText(error: Error): string {
  const { code, errors = [] } = error as Partial<HookhaulError>;
  if (errors.length > 0) return [...new Set(errors.map((each) => fieldErrorText(each)))].join(" ");
  if (error.name === "ConnectionError")
    return "The server did not respond. Check your connection, then try again.";
  const missing = code === "not_found" && /^There is no (.+?) ".*your API key/.exec(error.message);
  return missing ? `This ${missing[1]} was not found. It may have been deleted.` : error.message;
}
