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

function formatPeriod({ since, until }: Period): string | undefined {
  if (since && until) return `${formatTime(since)} – ${formatTime(until)}`;
  return since ? `Since ${formatTime(since)}` : until && `Before ${formatTime(until)}`;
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
              onSubmit={async (typed) => {
                const [since, until] = [fromLocal(typed.since), fromLocal(typed.until)];
                if (since && until && until <= since)
                  throw invalidField("until", "The end time must be after the start time.");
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

const fromLocal = (text?: string) => (text ? new Date(text).toISOString() : undefined);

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
        defaultValue={toLocal(time)}
        onChange={(event) => onChange?.(fromLocal(event.target.value))}
      />
    </Field>
  );
}
