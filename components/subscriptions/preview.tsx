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
import { errorText } from "@/components/ui/error-text";
import { eventTypePattern } from "@/lib/contract/schemas/primitives";
import { tryParseJson } from "./conditions";

interface PreviewInput {
  endpointId: string;
  /** The id of the subscription that is being edited. */
  replaces: string | undefined;
  eventType: string;
  /** The filter's text, or empty for none. */
  filter: string;
  /** Why the filter cannot be tested yet. */
  unfinished: string | undefined;
}

/** Previews what an endpoint would receive with a subscription, after typing pauses. */
export function usePreview({ endpointId, replaces, eventType, filter, unfinished }: PreviewInput) {
  const api = useApi();
  const debounced = { eventType: useDebounced(eventType), filter: useDebounced(filter) };

  const json = tryParseJson(debounced.filter || "null");
  const problem = !eventTypePattern.safeParse(debounced.eventType).success
    ? "Enter an event type to test the filter on recent events."
    : unfinished
      ? "Finish the conditions to test the filter on recent events."
      : !json && "The filter is not valid JSON yet.";
  const query = useQuery({
    queryKey: ["subscription-preview", endpointId, replaces, debounced],
    queryFn: problem
      ? skipToken
      : ({ signal }) =>
          api.subscriptions.preview(
            { event_type: debounced.eventType, filter: json, endpoint_id: endpointId, replaces },
            { signal },
          ),
    placeholderData: keepPreviousData,
  });
  const outdated =
    query.isPlaceholderData || debounced.eventType !== eventType || debounced.filter !== filter;
  return { query, outdated, problem: problem || (query.error ? errorText(query.error) : undefined) };
}

export function Preview({ query: { data: result }, outdated, problem }: ReturnType<typeof usePreview>) {
  const [openId, setOpenId] = useState<string>();
  const payload = usePayload(openId);
  const events = (!problem && result?.data) || [];

  function summary(): string {
    if (problem || !result) return problem ?? "Testing the filter on recent events…";
    const sent = events.filter((event) => event.sent);
    const unmatched = sent.filter((event) => !event.matched).length;
    const byOthers = unmatched > 0 ? `, ${unmatched} of them through another subscription` : "";
    const matchCount = `${sent.length} of ${pluralize(events.length, "recent event")} would be sent${byOthers}.`;
    if (result.timed_out)
      return `This filter is too slow to test on all recent events. So far, ${matchCount}`;
    return events.length > 0 ? matchCount : "There are no recent events of this type to test the filter on.";
  }

  return (
    <section
      aria-label="Preview"
      aria-busy={outdated && !problem}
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
        {events.map(({ id, type, matched, sent, filter_limit_exceeded, created_at }) => (
          <li key={id} className="border-t">
            <button
              type="button"
              aria-expanded={id === openId}
              onClick={() => setOpenId(id === openId ? undefined : id)}
              className="flex h-9 w-full items-center gap-3 px-3 text-left text-compact -outline-offset-2 hover:bg-surface"
            >
              <Badge
                tone={sent ? (matched ? "success" : "warning") : "neutral"}
                className="w-20"
                icon={sent ? Check : Minus}
              >
                {sent ? "Sent" : "Skipped"}
              </Badge>
              <code className="flex-1 truncate text-xs">{type}</code>
              {sent !== matched && (
                <span className="text-muted max-sm:sr-only">
                  {sent ? "Another subscription" : "Pinned to another version"}
                </span>
              )}
              {filter_limit_exceeded && <Badge tone="danger">Filter limit exceeded: dead-lettered</Badge>}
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
