/** Whether a subscription's pattern takes a type. Given another pattern as `type`, whether it takes all that one does. */
export function matchesType(pattern: string, type: string): boolean {
  return pattern.endsWith("*") ? type.startsWith(pattern.slice(0, -1)) : type === pattern;
}
