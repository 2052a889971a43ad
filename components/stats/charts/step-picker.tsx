import { clsx } from "clsx";
import { useState, type KeyboardEvent } from "react";
import { FLOATING_PANEL } from "@/components/ui/menu";
import type { StatsResponse } from "@/lib/contract/schemas/stats";
import { formatStep, type Span } from "./format";
import { Swatch } from "./legend";
import { formatSeriesValue, type Series } from "./series";

export interface StepPickerProps {
  label: string;
  steps: StatsResponse["series"];
  series: Series[];
  /** `hint` says what choosing a step does. */
  action?: { hint: string; run(step: Span): void } | undefined;
}

/**
 * A button over each step of a chart, which is how a pointer, a keyboard and a screen reader all read it.
 * The chart is one tab stop, and the arrow keys move within it.
 */
export function StepPicker({ label, steps, series, action }: StepPickerProps) {
  const [shownSince, setShownSince] = useState<string>();
  const index = steps.findIndex(({ since }) => since === shownSince);
  const shown = steps[index];
  const last = steps.length - 1;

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
        aria-label={`${label}. The arrow keys step through time.`}
        className="flex h-full"
        onPointerLeave={() => setShownSince(undefined)}
        onBlur={() => setShownSince(undefined)}
      >
        {steps.map((step, at) => (
          <button
            key={step.since}
            type="button"
            tabIndex={at === (shown ? index : last) ? 0 : -1}
            aria-label={`${formatStep(step)}: ${series.map((each) => `${each.name} ${formatSeriesValue(each, step)}`).join(", ")}`}
            onFocus={() => setShownSince(step.since)}
            onPointerMove={() => setShownSince(step.since)}
            onKeyDown={(event) => move(event, at)}
            onClick={() => action?.run({ since: step.since, until: step.until })}
            className={clsx(
              "min-w-0 flex-1 rounded-xs outline-offset-0",
              step === shown && "bg-ink/6",
              !action && "cursor-default",
            )}
          />
        ))}
      </div>
      {shown && (
        <div
          aria-hidden
          style={
            index < steps.length / 2
              ? { left: `min(${(100 * (index + 1)) / steps.length}%, 100% - 12.5rem)` }
              : { right: `min(${100 - (100 * index) / steps.length}%, 100% - 12.5rem)` }
          }
          className={clsx(
            FLOATING_PANEL,
            "pointer-events-none absolute top-0 mx-2 w-48 space-y-1 px-3 py-2 text-xs",
          )}
        >
          <p className="font-medium">{formatStep(shown)}</p>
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
