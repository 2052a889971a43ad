export type ParsedHeaders = Record<string, string | string[] | undefined>;

const MAX_BYTES = 4096;
const KEPT_FIRST = ["retry-after", "location"];

/** Joins repeated headers. A header that does not fit is omitted, since a truncated secret would escape redaction. */
export function capHeaders(parsed: ParsedHeaders): Record<string, string> {
  const kept: Record<string, string> = {};
  let bytesLeft = MAX_BYTES;
  const keep = (name: string, value: string) => {
    const size = name.length + value.length;
    if (size > bytesLeft) return;
    bytesLeft -= size;
    kept[name] = value;
  };
  for (const name of KEPT_FIRST) {
    const value = parsed[name];
    // Neither is a list, so only the first value is kept.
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
