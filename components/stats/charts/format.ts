import { formatDuration } from "@/components/patterns/format";
import { DAY_MS } from "@/lib/contract/durations";

export const NO_VALUE = "–";

export interface Span {
  since: string;
  until: string;
}

/** Never rounded to all or nothing, which would hide a failure or a success. */
export function formatShare(share: number | null): string {
  if (share === null) return NO_VALUE;
  if (share > 0 && share < 0.001) return "<0.1%";
  const digits = share > 0.99 ? 100 : 10;
  return `${Math.floor(share * 100 * digits + 1e-6) / digits}%`;
}

export const formatLatency = (ms: number | null | undefined) => (ms == null ? NO_VALUE : formatDuration(ms));

export const formatAge = (time: string) => formatDuration(Math.max(Date.now() - Date.parse(time), 1000));

export const formatCompact = (count: number) => count.toLocaleString("en", { notation: "compact" });

const lengthOf = ({ since, until }: Span) => Date.parse(until) - Date.parse(since);

const clock = (time: string) =>
  new Date(time).toLocaleTimeString("en", { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

const day = (time: string, timeZone?: string) =>
  new Date(time).toLocaleDateString("en", { month: "short", day: "numeric", timeZone });

/** A step of a whole day is a day of UTC. Shorter ones are in the reader's time. */
export const formatStep = (step: Span) =>
  lengthOf(step) >= DAY_MS
    ? `${day(step.since, "UTC")} (UTC)`
    : `${day(step.since)}, ${clock(step.since)}–${clock(step.until)}`;

/** The steps that are named on the axis, by their start. Over several days, only the first of each day is. */
export function axisLabels(steps: Span[]): Map<string, string> {
  const stepMs = lengthOf(steps[0]!);
  if (stepMs * steps.length <= 2 * DAY_MS && stepMs < DAY_MS) {
    const every = steps.length > 30 ? 5 : 1;
    const round = steps.filter(({ since }) => (Date.parse(since) / stepMs) % every === 0);
    return new Map(round.map(({ since }) => [since, clock(since)]));
  }
  const days = steps.map(({ since }) => [since, day(since, stepMs >= DAY_MS ? "UTC" : undefined)] as const);
  return new Map(
    days.filter(([, name], index) => stepMs >= DAY_MS || (index > 0 && name !== days[index - 1]![1])),
  );
}
