import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";

interface Regex {
  test(text: string): boolean;
}

/** Each takes some 10 KB, and the versions of a type repeat most of their patterns. */
const inUse = new LRUCache<string, WeakRef<Regex>>({ max: 10_000 });

let rebuildRunning: (() => void) | undefined;

/**
 * One that was stopped halfway may have left its cache inconsistent. Building it can take longer than a check may, so
 * that cannot be left to the next check.
 */
export function rebuildStoppedRegex(): void {
  const rebuild = rebuildRunning;
  rebuildRunning = undefined;
  rebuild?.();
}

export function linearRegex(pattern: string): Regex {
  const regex = inUse.get(pattern)?.deref() ?? regexOf(pattern);
  inUse.set(pattern, new WeakRef(regex));
  return regex;
}

function regexOf(pattern: string) {
  try {
    const build = () => RE2JS.compile(RE2JS.translateRegExp(pattern));
    let regex = build();
    const rebuild = () => void (regex = build());
    function test(text: string): boolean {
      rebuildRunning = rebuild;
      const matches = regex.test(text);
      rebuildRunning = undefined;
      return matches;
    }
    // Ajv tells a schema's patterns apart by `toString`.
    return { test, toString: () => pattern };
  } catch (error) {
    throw new Error(
      `Write the pattern ${JSON.stringify(pattern)} in RE2 syntax, without lookaround or back-references (${(error as Error).message})`,
    );
  }
}
