import { isDeepStrictEqual } from "node:util";
import { MASK } from "@/lib/contract/limits";
import type { AuditChanges } from "@/lib/contract/schemas/audit-entry";
import { maskUrl } from "@/lib/features/auth/url-masking";

/** A page of entries must stay small, even if each changed a large schema. */
const MAX_TEXT_LENGTH = 10_000;

/** Values that include secrets. `actual` is only compared, and a field that `shown` lacks is logged as the mask. */
export class WithSecrets {
  constructor(
    readonly actual: object,
    readonly shown: object,
  ) {}
}

/** A resource's fields, or `WithSecrets`. Null or undefined if the resource does not exist. */
export type AuditedValues = object | null | undefined;

/** The old and new value of each field that differs, by its path, such as "config.timeout_ms". */
export function auditChanges(before: AuditedValues, after: AuditedValues): AuditChanges {
  const [from, to] = [fieldsOf(before), fieldsOf(after)];
  const paths = [...new Set([...to.actual.keys(), ...from.actual.keys()])];
  return Object.fromEntries(
    paths
      .filter((path) => !isDeepStrictEqual(from.actual.get(path), to.actual.get(path)))
      .map((path) => [path, { from: from.show(path), to: to.show(path) }]),
  );
}

function fieldsOf(values: AuditedValues) {
  const hasSecrets = values instanceof WithSecrets;
  const actual = new Map(flatten(hasSecrets ? values.actual : values));
  const shown = hasSecrets ? new Map(flatten(values.shown)) : actual;
  return { actual, show: (path: string) => (actual.has(path) ? loggable(shown.get(path) ?? MASK) : null) };
}

/** An array is one value. Null is the same as no value. */
function flatten(value: unknown, path: string[] = []): [string, unknown][] {
  if (value === null || value === undefined) return [];
  if (typeof value !== "object" || Array.isArray(value) || value instanceof Date)
    return [[path.join("."), value]];
  return Object.entries(value).flatMap(([key, member]) => flatten(member, [...path, key]));
}

const shorten = (text: string) =>
  text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH).toWellFormed()}…` : text;

const loggable = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value), (_key, each: unknown) =>
    typeof each === "string" ? shorten(maskUrl(each)) : each,
  );
