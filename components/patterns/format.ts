const LOCALE = "en";

export const formatCount = (count: number) => count.toLocaleString(LOCALE);

/** "1 delivery", "1,200 deliveries". */
export const pluralize = (count: number, one: string, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

const unitFor = (ms: number) => UNITS.find(([, size]) => ms >= size) ?? (["ms", 1] as const);

/** "84 ms", "1.2 s", "15 min". */
export function formatDuration(ms: number): string {
  const [unit, size] = unitFor(ms);
  const amount = ms / size;
  return `${amount.toLocaleString(LOCALE, { maximumFractionDigits: amount < 10 ? 1 : 0 })} ${unit}`;
}

/** "just now", "5 min ago", "in 2 h". */
export function formatRelative(timeMs: number, nowMs: number): string {
  const distance = Math.abs(timeMs - nowMs);
  if (timeMs - nowMs < 1000 && distance < 5000) return "just now";
  const [unit, size] = unitFor(distance);
  const span = `${Math.round(distance / size)} ${unit}`;
  return timeMs > nowMs ? `in ${span}` : `${span} ago`;
}

/** "May 3, 14:05:09" in the user's time zone, with the year unless it is the current year. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  // A time from the URL can be anything.
  if (Number.isNaN(date.getTime())) return String(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = date.toLocaleDateString(LOCALE, { year, month: "short", day: "numeric" });
  return `${day}, ${date.toLocaleTimeString(LOCALE, { hourCycle: "h23" })}`;
}

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

export function formatBytes(bytes: number): string {
  const power = BYTE_UNITS.findLastIndex((_unit, index) => index === 0 || bytes >= 1024 ** index);
  return `${(bytes / 1024 ** power).toLocaleString(LOCALE, { maximumFractionDigits: 1 })} ${BYTE_UNITS[power]}`;
}

/** An endpoint's display name. Only a pull endpoint has no URL. */
export const withoutScheme = (url: string | null) => url?.replace(/^https?:\/\//, "") ?? "Pull endpoint";
