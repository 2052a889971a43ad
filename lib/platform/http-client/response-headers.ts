export type ParsedHeaders = Record<string, string | string[] | undefined>;

const MAX_BYTES = 4096;
const KEPT_FIRST = ["retry-after", "location"];

/** Joins repeated headers, and leaves out whole those that do not fit: a secret cut in two would escape redaction. */
export function capHeaders(parsed: ParsedHeaders): Record<string, string> {
  const kept: Record<string, string> = {};
  let room = MAX_BYTES;
  const keep = (name: string, value: string) => {
    const size = name.length + value.length;
    if (size > room) return;
    room -= size;
    kept[name] = value;
  };
  for (const name of KEPT_FIRST) {
    const value = parsed[name];
    // Neither is a list, so of a repeated one only the first makes sense.
    const first = Array.isArray(value) ? value[0] : value;
    if (first !== undefined) keep(name, first);
  }
  for (const name in parsed) {
    const value = parsed[name];
    if (value === undefined || Object.hasOwn(kept, name)) continue;
    keep(name, Array.isArray(value) ? value.join(", ") : value);
  }
  return kept;
}
