/** Stands for `[*]` among the steps of a path. */
export const ANY_ELEMENT = Symbol("any element");

export type PathStep = string | typeof ANY_ELEMENT;

const PLAIN_KEY = /^(?!\*$)[^.[\]]+$/;
const STEP = /\.([^.[\]]*)|\[(?:(\*)|(0|[1-9]\d*)|("(?:[^"\\]|\\.)*")|'([^'\\]*)')\]/gy;

/** Splits a filter's field, such as `data.items[*]["Item.State"]`, into its steps. Undefined if it is malformed. */
export function parsePath(field: string): PathStep[] | undefined {
  const text = `.${field}`;
  const matches = [...text.matchAll(STEP)];
  if (matches.map(([step]) => step).join("") !== text) return undefined;
  const steps = matches.map(([, plain, any, index, doubleQuoted, singleQuoted]) => {
    if (plain !== undefined) return PLAIN_KEY.test(plain) ? plain : undefined;
    return any ? ANY_ELEMENT : (index ?? singleQuoted ?? unquote(doubleQuoted!));
  });
  return steps.every((step) => step !== undefined) ? steps : undefined;
}

function unquote(key: string): string | undefined {
  try {
    return JSON.parse(key) as string;
  } catch {
    return undefined;
  }
}

/** The path to one key of the object at `parent`. */
export const pathToKey = (parent: string, key: string) =>
  PLAIN_KEY.test(key) && key === key.trim() ? `${parent}.${key}` : `${parent}[${JSON.stringify(key)}]`;
