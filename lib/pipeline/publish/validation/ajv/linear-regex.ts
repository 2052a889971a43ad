import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";

interface Regex {
  test(text: string): boolean;
}

/** A compiled pattern takes about 10 KB, and the versions of an event type repeat most of their patterns. */
const cache = new LRUCache<string, WeakRef<Regex>>({ max: 10_000 });

let rebuildRunning: (() => void) | undefined;

/**
 * A regex that a timeout interrupted may have an inconsistent cache. Rebuilding the regex can take longer than the
 * timeout, so the rebuild cannot be left to the next check.
 */
export function rebuildInterruptedRegex(): void {
  const rebuild = rebuildRunning;
  rebuildRunning = undefined;
  rebuild?.();
}

export function linearRegex(pattern: string): Regex {
  const regex = cache.get(pattern)?.deref() ?? compileRegex(pattern);
  cache.set(pattern, new WeakRef(regex));
  return regex;
}

function compileRegex(pattern: string) {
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
