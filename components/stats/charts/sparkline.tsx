import { pluralize, formatCount } from "@/components/patterns/format";
import type { Health } from "@/lib/contract/schemas/stats";

const HEIGHT = 24;
const BAR = { pitch: 4, width: 3, minHeight: 2 };

/** Attempts over time. Failures are drawn below the line, so that color is not the only signal. */
export function Sparkline({ activity, attempts }: Pick<Health, "activity" | "attempts">) {
  const maxOf = (kind: keyof Health["attempts"]) => Math.max(...activity.map((bucket) => bucket[kind]));
  const scale = (HEIGHT - 1 - 2 * BAR.minHeight) / (maxOf("succeeded") + maxOf("failed") || 1);
  const heightOf = (count: number) => count && BAR.minHeight + count * scale;
  const line = HEIGHT - 1 - heightOf(maxOf("failed"));
  const bars = (kind: keyof Health["attempts"], from: number, direction: number) =>
    activity
      .map(
        (bucket, at) =>
          `M${at * BAR.pitch} ${from}h${BAR.width}v${direction * heightOf(bucket[kind])}h-${BAR.width}z`,
      )
      .join("");
  const width = activity.length * BAR.pitch - 1;
  const label = `${pluralize(attempts.succeeded + attempts.failed, "attempt")}, ${formatCount(attempts.failed)} failed`;
  return (
    <svg
      role="img"
      viewBox={`0 0 ${width} ${HEIGHT}`}
      preserveAspectRatio="none"
      className="h-6 w-full min-w-0"
    >
      <title>{label}</title>
      <rect y={line} width={width} height={1} className="fill-line-strong" />
      <path d={bars("succeeded", line, -1)} className="fill-chart-good" />
      <path d={bars("failed", line + 1, 1)} className="fill-chart-bad" />
    </svg>
  );
}
