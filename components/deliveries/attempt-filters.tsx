import { ChoiceFilter } from "@/components/patterns/filter-bar";
import { PeriodFilter } from "@/components/patterns/period-filter";
import type { UrlState } from "@/components/patterns/use-url-state";
import { causeLabel } from "./labels";

export const ATTEMPT_FILTERS = ["failed_with", "attempted_since", "attempted_until"] as const;

type Filters = UrlState<(typeof ATTEMPT_FILTERS)[number]>;

/** These filters are set by clicking a chart, so they are hidden while unset. */
export function AttemptFilters({ value, onChange }: { value: Filters; onChange(changes: Filters): void }) {
  const { failed_with, attempted_since: since, attempted_until: until } = value;
  return (
    <>
      {failed_with && (
        <ChoiceFilter
          label="Failed with"
          options={[{ value: failed_with, label: causeLabel(failed_with) }]}
          value={failed_with}
          onChange={(failed_with) => onChange({ failed_with })}
        />
      )}
      {(since ?? until) && (
        <PeriodFilter
          label="Attempted"
          value={{ since, until }}
          onChange={({ since, until }) => onChange({ attempted_since: since, attempted_until: until })}
        />
      )}
    </>
  );
}
