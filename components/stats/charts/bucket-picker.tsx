import { clsx } from "clsx";
import { useState, type KeyboardEvent } from "react";
import { FLOATING_PANEL } from "@/components/ui/menu";
import { formatBucket, type Span } from "./format";
import { Swatch } from "./legend";
import { formatSeriesValue, type Series } from "./series";

export interface BucketPickerProps<Data> {
  label: string;
  buckets: (Data & Span)[];
  series: Series<Data>[];
  /** `hint` says what selecting a bucket does. */
  action?: { hint: string; run(bucket: Span): void } | undefined;
}

/**
 * A button over each time bucket makes the chart usable by pointer, keyboard and screen reader.
 * The chart is one tab stop, and the arrow keys move within it.
 */
export function BucketPicker<Data>({ label, buckets, series, action }: BucketPickerProps<Data>) {
  const [shownSince, setShownSince] = useState<string>();
  const index = buckets.findIndex(({ since }) => since === shownSince);
  const shown = buckets[index];
  const last = buckets.length - 1;

  function move(event: KeyboardEvent, from: number) {
    if (event.key === "Escape") setShownSince(undefined);
    const to = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    (event.currentTarget.parentElement!.children[to] as HTMLElement | undefined)?.focus();
  }

  return (
    <>
      <div
        role="toolbar"
        aria-label={`${label}. Use the arrow keys to move between periods.`}
        className="flex h-full"
        onPointerLeave={() => setShownSince(undefined)}
        onBlur={() => setShownSince(undefined)}
      >
        {buckets.map((bucket, at) => (
          <button
            key={bucket.since}
            type="button"
            tabIndex={at === (shown ? index : last) ? 0 : -1}
            aria-label={`${formatBucket(bucket)}: ${series.map((each) => `${each.name} ${formatSeriesValue(each, bucket)}`).join(", ")}`}
            onFocus={() => setShownSince(bucket.since)}
            onPointerMove={() => setShownSince(bucket.since)}
            onKeyDown={(event) => move(event, at)}
            onClick={() => action?.run({ since: bucket.since, until: bucket.until })}
            className={clsx(
              "min-w-0 flex-1 rounded-xs outline-offset-0",
              bucket === shown && "bg-ink/6",
              !action && "cursor-default",
            )}
          />
        ))}
      </div>
      {shown && (
        <div
          aria-hidden
          style={
            index < buckets.length / 2
              ? { left: `min(${(100 * (index + 1)) / buckets.length}%, 100% - 12.5rem)` }
              : { right: `min(${100 - (100 * index) / buckets.length}%, 100% - 12.5rem)` }
          }
          className={clsx(
            FLOATING_PANEL,
            "pointer-events-none absolute top-0 mx-2 w-48 space-y-1 px-3 py-2 text-xs",
          )}
        >
          <p className="font-medium">{formatBucket(shown)}</p>
          {series.map((each) => (
            <p key={each.name} className="flex items-center gap-1.5">
              <Swatch series={each} />
              <span className="flex-1 text-muted">{each.name}</span>
              <span className="font-medium tabular-nums">{formatSeriesValue(each, shown)}</span>
            </p>
          ))}
          {action && <p className="border-t pt-1 text-muted">{action.hint}</p>}
        </div>
      )}
    </>
  );
}
