import { Input } from "@/components/ui/input";
import { MENU_ROW } from "@/components/ui/menu";
import { HOUR_MS } from "@/lib/contract/durations";
import { invalidField } from "@/lib/contract/errors";
import { FilterChip } from "./filter-bar";
import { Field, Form, SubmitButton } from "./form";
import { formatTime } from "./format";

export interface Period {
  since?: string;
  until?: string;
}

const PRESETS = { "Last hour": 1, "Last 24 hours": 24, "Last 7 days": 7 * 24, "Last 30 days": 30 * 24 };

/** The API's `until` is exclusive, but a page shows and asks for the last second that is included. */
const shift = (time: string | undefined, ms: number) =>
  time && (new Date(Date.parse(time) + ms).toJSON() ?? time);
const lastIncluded = (until: string | undefined) => shift(until, -1);

export function formatPeriod(period: Period): string | undefined {
  const [since, until] = [period.since, lastIncluded(period.until)];
  if (since && until) return `${formatTime(since)} – ${formatTime(until)}`;
  return since ? `Since ${formatTime(since)}` : until && `Until ${formatTime(until)}`;
}

interface PeriodFilterProps {
  label?: string;
  value: Period;
  onChange(period: Period): void;
}

export function PeriodFilter({ label = "Time", value, onChange }: PeriodFilterProps) {
  return (
    <FilterChip
      label={label}
      selected={formatPeriod(value)}
      onClear={() => onChange({ since: undefined, until: undefined })}
    >
      {(close) => {
        const choose = (since?: string, until?: string) => {
          onChange({ since, until });
          close();
        };
        return (
          <>
            <div className="grid p-1">
              {Object.entries(PRESETS).map(([name, hours]) => (
                <button
                  key={name}
                  type="button"
                  onClick={() => choose(new Date(Date.now() - hours * HOUR_MS).toISOString())}
                  className={`${MENU_ROW} hover:bg-fill focus-visible:bg-fill`}
                >
                  {name}
                </button>
              ))}
            </div>
            <Form
              className="border-t p-3"
              unsaved={false}
              onSubmit={async (typed) => {
                const [since, until] = [fromLocal("since", typed.since), fromLocal("until", typed.until)];
                if (since && until && until <= since)
                  throw invalidField("until", "The end time must not be before the start time.");
                choose(since, until);
              }}
            >
              <TimeField name="since" label="From" time={value.since} />
              <TimeField name="until" label="Until" time={value.until} />
              <SubmitButton className="w-full">Apply</SubmitButton>
            </Form>
          </>
        );
      }}
    </FilterChip>
  );
}

const fromLocal = (name: keyof Period, text?: string) =>
  shift(text || undefined, name === "until" ? 1000 : 0);

function toLocal(time?: string): string | undefined {
  const date = new Date(time ?? NaN);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 19);
}

interface TimeFieldProps {
  name: keyof Period;
  label: string;
  time: string | undefined;
  onChange?(time: string | undefined): void;
}

/** In the user's time zone. */
export function TimeField({ name, label, time, onChange }: TimeFieldProps) {
  return (
    <Field name={name} label={label}>
      <Input
        type="datetime-local"
        step={1}
        max="9999-01-01T00:00"
        defaultValue={toLocal(name === "until" ? lastIncluded(time) : time)}
        onChange={(event) => onChange?.(fromLocal(name, event.target.value))}
      />
    </Field>
  );
}
