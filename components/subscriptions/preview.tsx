import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Check, Minus } from "lucide-react";
import { useState } from "react";
import { usePayload } from "@/components/events/use-payload";
import { pluralize } from "@/components/patterns/format";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { Loaded } from "@/components/patterns/loaded";
import { Time } from "@/components/patterns/time";
import { useDebounced } from "@/components/patterns/use-debounced";
import { useApi } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { eventTypePattern } from "@/lib/contract/schemas/primitives";
import { jsonIn } from "./conditions";

/** Tries a subscription once the typing has paused. `filter` is its text, and empty for none. */
export function usePreview(eventType: string, filter: string) {
  const api = useApi();
  const tried = { eventType: useDebounced(eventType), filter: useDebounced(filter) };

  const json = jsonIn(tried.filter || "null");
  const obstacle = !eventTypePattern.safeParse(tried.eventType).success
    ? "Name an event type to try the filter on recent events."
    : !json && "The filter is not valid JSON yet.";
  const query = useQuery({
    queryKey: ["subscription-preview", tried],
    queryFn: obstacle
      ? skipToken
      : ({ signal }) => api.subscriptions.preview({ event_type: tried.eventType, filter: json }, { signal }),
    placeholderData: keepPreviousData,
  });
  const outdated = query.isPlaceholderData || tried.eventType !== eventType || tried.filter !== filter;
  return { query, outdated, obstacle: obstacle || query.error?.message };
}

export function Preview({ query: { data: result }, outdated, obstacle }: ReturnType<typeof usePreview>) {
  const [openId, setOpenId] = useState<string>();
  const payload = usePayload(openId);
  const events = (!obstacle && result?.data) || [];

  function summary(): string {
    if (obstacle || !result) return obstacle ?? "Trying it on recent events…";
    const matched = events.filter((event) => event.matched).length;
    const tally = `${matched} of ${pluralize(events.length, "recent event")} would be sent.`;
    if (result.timed_out) return `This filter is too slow to try on all recent events. So far, ${tally}`;
    return events.length > 0 ? tally : "There is no recent event of this type to try it on.";
  }

  return (
    <section
      aria-label="Preview"
      aria-busy={outdated && !obstacle}
      className="overflow-hidden rounded-lg border"
    >
      <p
        role="status"
        className={clsx(
          "bg-surface px-3 py-2.5 text-compact wrap-anywhere",
          events.length > 0 ? "font-medium" : "text-muted",
        )}
      >
        {summary()}
      </p>
      <ul
        className={clsx(
          "overflow-y-auto empty:hidden",
          events.some(({ id }) => id === openId) ? "max-h-96" : "max-h-44",
        )}
      >
        {events.map(({ id, type, matched, filter_limit_exceeded, created_at }) => (
          <li key={id} className="border-t">
            <button
              type="button"
              aria-expanded={id === openId}
              onClick={() => setOpenId(id === openId ? undefined : id)}
              className="flex h-9 w-full items-center gap-3 px-3 text-left text-compact -outline-offset-2 hover:bg-surface"
            >
              <Badge tone={matched ? "success" : "neutral"} className="w-20">
                {matched ? <Check /> : <Minus />}
                {matched ? "Matches" : "Skipped"}
              </Badge>
              <code className="flex-1 truncate text-xs">{type}</code>
              {filter_limit_exceeded && <Badge tone="danger">Too large to check: dead-lettered</Badge>}
              <span className="text-muted">
                <Time value={created_at} relative />
              </span>
            </button>
            {id === openId && (
              <div className="px-3 pb-3">
                <Loaded query={payload} skeleton="h-24">
                  {({ text }) => <JsonViewer label="Data" text={text} />}
                </Loaded>
              </div>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
