import { isDeepStrictEqual } from "node:util";

type Fields = Record<string, unknown>;

/**
 * Patches settings of which only those that were set are stored. `null` unsets one. A value that is already in
 * force is not stored, so that sending a reply back does not pin the defaults.
 */
export function patchOverrides<Stored extends Fields>(
  stored: Stored,
  inForce: Fields,
  patch: Fields,
): Stored {
  const changes = Object.entries(patch).filter(
    ([key, value]) => value !== undefined && !isDeepStrictEqual(value, inForce[key]),
  );
  return withoutNulls({ ...stored, ...Object.fromEntries(changes) }) as Stored;
}

export function withoutNulls(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

/** The members of `after` that differ from `before`. */
export function changesBetween<Shape extends object>(before: Shape, after: Shape): Partial<Shape> {
  return Object.fromEntries(
    Object.entries(after).filter(([key, value]) => !isDeepStrictEqual(value, before[key as keyof Shape])),
  ) as Partial<Shape>;
}
