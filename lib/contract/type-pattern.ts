/** Whether a subscription's pattern matches a type. If `type` is itself a pattern, whether `pattern` covers it. */
export function matchesType(pattern: string, type: string): boolean {
  return pattern.endsWith("*") ? type.startsWith(pattern.slice(0, -1)) : type === pattern;
}

/** The prefix patterns that match a type, shortest first: `shop.*` and `shop.orders/*` for `shop.orders/create`. */
export function prefixPatternsOf(type: string): string[] {
  return [...type.matchAll(/[.:/]/g)].map(({ index }) => `${type.slice(0, index + 1)}*`);
}
