const UNIT_MS = { d: 86_400_000, h: 3_600_000, min: 60_000, m: 60_000, s: 1000, ms: 1 };
const DELAY = /(\d+(?:\.\d+)?)\s*(ms|min|[dhms])\b/gi;

/** Never rounds, so that reading it back returns the same delays. */
export function formatDelays(delaysMs: number[]): string {
  return delaysMs
    .map((ms) => {
      const [unit, size] = Object.entries(UNIT_MS).find(([, size]) => ms % size === 0)!;
      return `${ms / size} ${unit}`;
    })
    .join(", ");
}

/** Reads "5s, 2 min, 1.5h". Undefined unless each part between commas is one delay. */
export function parseDelays(text: string): number[] | undefined {
  const parts = text.split(",").filter((part) => part.trim());
  const delays = parts.flatMap((part) => {
    const [whole, amount, unit] = [...part.matchAll(DELAY)][0] ?? [];
    if (whole !== part.trim()) return [];
    return Math.round(Number(amount) * UNIT_MS[unit!.toLowerCase() as keyof typeof UNIT_MS]);
  });
  // In "1,5 h" the part "1" has no unit, so a decimal comma is rejected rather than misread.
  return delays.length === parts.length ? delays : undefined;
}
