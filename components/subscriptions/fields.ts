import { pathToKey } from "@/lib/contract/filter-path";
import type { RawJson } from "@/lib/contract/raw-json";

const MAX_SUGGESTIONS = 200;

/** The paths into a payload, shallow ones first. An array's first element stands for all of them. */
export function fieldPathsOf(data: RawJson): string[] {
  const found: [string, RawJson][] = [["data", data]];
  for (const [path, { kind, children }] of found) {
    const isArray = kind === "array";
    for (const [key, child] of [...children].slice(0, isArray ? 1 : undefined)) {
      if (found.length < MAX_SUGGESTIONS) found.push([isArray ? `${path}[*]` : pathToKey(path, key), child]);
    }
  }
  return found.filter(([, { kind }]) => kind !== "object").map(([path]) => path);
}
