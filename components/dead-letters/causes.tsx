import { keepPreviousData } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Check } from "lucide-react";
import { causeLabel } from "@/components/deliveries/labels";
import { formatCount } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import type { Period } from "@/components/patterns/period-filter";
import { Time } from "@/components/patterns/time";
import { useApiQuery } from "@/components/auth/session";
import { CARD } from "@/components/ui/card";

const REFRESH_MS = 10_000;

interface CausesProps {
  scope: Period & { endpoint_id?: string };
  selected: string | undefined;
  onSelect(cause: string | undefined): void;
}

export function Causes({ scope, selected, onSelect }: CausesProps) {
  const query = useApiQuery(
    ["dead-letters", "causes", scope],
    (api, { signal }) => api.deadLetters.causes(scope, { signal }),
    {
      placeholderData: keepPreviousData,
      refetchInterval: REFRESH_MS,
    },
  );
  if (query.data?.data.length === 0) return null;
  return (
    <Loaded query={query} skeleton="h-26">
      {({ data: groups, complete }) => (
        <div
          role="group"
          aria-label="Causes"
          className="grid grid-cols-2 gap-3 md:grid-cols-[repeat(auto-fill,minmax(12.5rem,1fr))]"
        >
          {groups.map(({ cause, count, newest_at }) => (
            <button
              key={cause}
              type="button"
              aria-pressed={cause === selected}
              onClick={() => onSelect(cause === selected ? undefined : cause)}
              className={clsx(
                CARD,
                "px-4 py-3 text-left transition-colors hover:border-line-strong aria-pressed:border-accent aria-pressed:bg-accent-soft/50",
              )}
            >
              <span className="flex items-center justify-between gap-2 text-compact font-medium">
                <span className="truncate">{causeLabel(cause)}</span>
                {cause === selected && <Check className="size-4 shrink-0 text-accent" />}
              </span>
              <span className="my-0.5 block text-2xl font-semibold tracking-tight tabular-nums">
                {formatCount(count)}
                {!complete && "+"}
              </span>
              <span className="block text-xs text-muted">
                Latest <Time value={newest_at} relative />
              </span>
            </button>
          ))}
          {!complete && (
            <p className="col-span-full text-compact text-muted">
              Only the latest 100,000 are counted. Replays and exports include all dead letters.
            </p>
          )}
        </div>
      )}
    </Loaded>
  );
}
