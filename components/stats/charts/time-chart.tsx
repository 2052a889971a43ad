import { clsx } from "clsx";
import { Bar, CartesianGrid, ComposedChart, Line, XAxis, YAxis, type DotItemDotProps } from "recharts";
import { axisLabels, formatCompact } from "./format";
import type { Series } from "./series";
import { BucketPicker, type BucketPickerProps } from "./bucket-picker";

interface TimeChartProps<Data> extends BucketPickerProps<Data> {
  /** Sets the height. */
  className: string;
  /** The top of the scale, where it is fixed. */
  max?: number;
  /** Shown when the chart has no data. */
  empty: string;
}

const PLOT = { top: 8, right: 4, bottom: 24, left: 52 };
const AXIS = { axisLine: false, tickLine: false, tick: { fill: "var(--color-muted)", fontSize: 11 } };

export function TimeChart<Data>({ className, max, empty, ...picker }: TimeChartProps<Data>) {
  const { buckets, series } = picker;
  const labels = axisLabels(buckets);
  const isBars = !series[0]!.dashes;
  const isEmpty = buckets.every((bucket) =>
    series.every(({ value }) => value(bucket) === (isBars ? 0 : null)),
  );
  const data = buckets.map((bucket) => ({
    since: bucket.since,
    ...Object.fromEntries(series.map(({ name, value }) => [name, value(bucket)])),
  }));

  /** A value between two gaps has no line to lie on. */
  const loneDot = ({ value, color }: Series<Data>) =>
    function Dot({ cx, cy, index }: DotItemDotProps) {
      const has = (at: number) => buckets[at] !== undefined && value(buckets[at]) !== null;
      return (
        has(index) && !has(index - 1) && !has(index + 1) && <circle cx={cx} cy={cy} r={2.5} fill={color} />
      );
    };

  return (
    <div className={clsx("relative", className)}>
      <div aria-hidden inert className="absolute inset-0 tabular-nums">
        <ComposedChart
          responsive
          width="100%"
          height="100%"
          data={data}
          accessibilityLayer={false}
          margin={{ top: PLOT.top, right: PLOT.right, bottom: 0, left: 0 }}
          barCategoryGap="14%"
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis
            {...AXIS}
            dataKey="since"
            scale="band"
            height={PLOT.bottom}
            ticks={[...labels.keys()]}
            tickFormatter={(since: string) => labels.get(since) ?? ""}
            interval="equidistantPreserveEnd"
            minTickGap={24}
          />
          <YAxis
            {...AXIS}
            width={PLOT.left}
            tickCount={3}
            domain={[0, max ?? "auto"]}
            allowDecimals={max !== undefined}
            tickFormatter={isEmpty ? () => "" : isBars ? formatCompact : series[0]!.format}
          />
          {series.map((each) =>
            isBars ? (
              <Bar
                key={each.name}
                dataKey={each.name}
                stackId="all"
                fill={each.color}
                isAnimationActive={false}
              />
            ) : (
              <Line
                key={each.name}
                dataKey={each.name}
                type="monotone"
                stroke={each.color}
                strokeWidth={2}
                strokeDasharray={each.dashes}
                strokeLinecap="round"
                dot={loneDot(each)}
                activeDot={false}
                isAnimationActive={false}
              />
            ),
          )}
        </ComposedChart>
      </div>
      <div style={PLOT} className="absolute">
        {isEmpty ? (
          <p className="grid h-full place-items-center text-compact text-muted">
            <span className="bg-canvas px-3">{empty}</span>
          </p>
        ) : (
          <BucketPicker {...picker} />
        )}
      </div>
    </div>
  );
}
