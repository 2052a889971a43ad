import { isDeepStrictEqual } from "node:util";

type Fields = Record<string, unknown>;

/**
 * Patches the stored overrides of some defaults. `null` removes an override. A value that is already
 * effective is not stored, so that sending a response back does not turn the defaults into overrides.
 */
export function patchOverrides<Stored extends Fields>(
  stored: Stored,
  effective: Fields,
  patch: Fields,
): Stored {
  const changes = Object.entries(patch).filter(
    ([key, value]) => value !== undefined && !isDeepStrictEqual(value, effective[key]),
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
