import { invalidField, invalidFields } from "@/lib/contract/errors";
import { LIMITS, MASK } from "@/lib/contract/limits";
import { ALREADY_SET } from "@/lib/contract/schemas/custom-headers";

type Headers = Record<string, string>;

/** Rejected here and not by the schema, since an endpoint that already has such a header must be able to keep it. */
const SET_ON_TESTS = /^webhook-(test|challenge)$/;

/** A merge patch in which names match in any case, and the mask keeps a value. */
export function patchHeaders(current: Headers, patch: Record<string, string | null>): Headers {
  const stored = new Map(Object.entries(current).map((entry) => [entry[0].toLowerCase(), entry]));
  const merged = new Map(stored);
  const set = new Set<string>();
  for (const [name, given] of Object.entries(patch)) {
    const key = name.toLowerCase();
    const invalid = (message: string) => invalidField(`config.headers.${name}`, message);
    if (given === null) {
      if (!set.has(key)) merged.delete(key);
      continue;
    }
    if (set.has(key))
      throw invalid("This header name appears twice, in different cases. Remove one of them.");
    if (given !== MASK && SET_ON_TESTS.test(key)) throw invalid(ALREADY_SET);
    const value = given === MASK ? stored.get(key)?.[1] : given;
    if (value === undefined)
      throw invalid("This header has no stored value to keep. Provide the actual value.");
    merged.set(key, [name, value]);
    set.add(key);
  }
  const entries = [...merged.values()];
  if (entries.length > LIMITS.customHeaders || entries.flat().join("").length > LIMITS.customHeaderBytes) {
    const bytes = LIMITS.customHeaderBytes.toLocaleString("en");
    throw invalidField(
      "config.headers",
      `Use at most ${LIMITS.customHeaders} headers, of ${bytes} bytes in all.`,
    );
  }
  return Object.fromEntries(entries);
}

/** For a change of origin: a caller who cannot read a stored value must not be able to send it to another server. */
export function requireHeadersResubmitted(next: Headers, patch: Record<string, string | null>): void {
  const kept = Object.keys(next).filter((name) => !Object.hasOwn(patch, name) || patch[name] === MASK);
  if (kept.length === 0) return;
  const message =
    "The URL's origin has changed. Provide this header's value again to send it to the new origin, or remove the header.";
  throw invalidFields(kept.map((name) => ({ field: `config.headers.${name}`, message })));
}
