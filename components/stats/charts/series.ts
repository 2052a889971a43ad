import { formatCount } from "@/components/patterns/format";
import { statusName } from "@/components/patterns/status-badge";
import type { Figures } from "@/lib/contract/schemas/stats";
import { formatLatency, formatShare } from "./format";

export interface Series<Data = Figures> {
  name: string;
  color: string;
  /** A line with this dash pattern ("0" is solid). If omitted, the series is a stacked bar. */
  dashes?: string;
  /** The filters that list what the series counts. */
  filters?: Record<string, string>;
  value(stats: Data): number | null;
  format(value: number): string;
}

type Status = keyof Figures["deliveries"];

const STATUS_COLORS: Record<Status, string> = {
  delivered: "var(--color-chart-good)",
  pending: "var(--color-chart-waiting)",
  dead_lettered: "var(--color-chart-bad)",
  cancelled: "var(--color-line-strong)",
};

export const DELIVERY_STATUS_SERIES = (Object.keys(STATUS_COLORS) as Status[]).map((status) => ({
  status,
  name: statusName(status),
  color: STATUS_COLORS[status],
  value: ({ deliveries }: Pick<Figures, "deliveries">) => deliveries[status],
  format: formatCount,
}));

/** Only outstanding dead letters are shown as a problem. */
export const DELIVERY_OUTCOME_SERIES = DELIVERY_STATUS_SERIES.flatMap(({ status, ...series }): Series[] => {
  if (status !== "dead_lettered") return [{ ...series, filters: { status } }];
  return [
    { ...series, filters: { status }, value: (stats) => stats.outstanding_dead_letters },
    {
      ...series,
      name: "Failed, now resolved",
      color: "var(--color-chart-faint)",
      value: (stats) => stats.deliveries.dead_lettered - stats.outstanding_dead_letters,
    },
  ];
});

export const deliveryCount = ({ deliveries }: Figures) => Object.values(deliveries).reduce((a, b) => a + b);

export const SUCCESS_RATE: Series[] = [
  {
    name: "Succeeded",
    color: "var(--color-accent)",
    dashes: "0",
    value: ({ success_rate }) => success_rate,
    format: formatShare,
  },
];

export const LATENCY: Series[] = (
  [
    ["p50", "var(--color-accent)", "0"],
    ["p95", "var(--color-chart-faint)", "6 3"],
    ["p99", "var(--color-muted)", "1 4"],
  ] as const
).map(([name, color, dashes]) => ({
  name,
  color,
  dashes,
  value: ({ latency_ms }) => latency_ms?.[name] ?? null,
  format: formatLatency,
}));

export function formatSeriesValue<Data>({ value, format }: Series<Data>, stats: Data): string {
  const reading = value(stats);
  return reading === null ? "none" : format(reading);
}
