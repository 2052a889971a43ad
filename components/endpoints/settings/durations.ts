const UNIT_MS = { d: 86_400_000, h: 3_600_000, min: 60_000, m: 60_000, s: 1000, ms: 1 };
const WAIT = /(\d+(?:\.\d+)?)\s*(ms|min|[dhms])\b/gi;

/** Never rounds, so that reading it back gives the same waits. */
export function formatWaits(waitsMs: number[]): string {
  return waitsMs
    .map((ms) => {
      const [unit, size] = Object.entries(UNIT_MS).find(([, size]) => ms % size === 0)!;
      return `${ms / size} ${unit}`;
    })
    .join(", ");
}

/** Reads "5s, 2 min, 1.5h". Undefined unless each part between commas is one wait. */
export function parseWaits(text: string): number[] | undefined {
  const parts = text.split(",").filter((part) => part.trim());
  const waits = parts.flatMap((part) => {
    const [whole, amount, unit] = [...part.matchAll(WAIT)][0] ?? [];
    if (whole !== part.trim()) return [];
    return Math.round(Number(amount) * UNIT_MS[unit!.toLowerCase() as keyof typeof UNIT_MS]);
  });
  // In "1,5 h" the part "1" has no unit, so a decimal comma is refused rather than misread.
  return waits.length === parts.length ? waits : undefined;
}
