import { LoaderCircle } from "lucide-react";
import { useState } from "react";
import { FilterChip } from "@/components/patterns/filter-bar";
import { formatTime, pluralize } from "@/components/patterns/format";
import { Button } from "@/components/ui/button";
import { errorText } from "@/components/ui/error-text";
import { Input } from "@/components/ui/input";
import { PAYLOAD_SEARCH } from "@/lib/contract/schemas/event";
import type { PayloadSearch } from "./use-payload-search";

interface PayloadFilterProps {
  value: string | undefined;
  onChange(value: string | undefined): void;
}

export function PayloadFilter({ value, onChange }: PayloadFilterProps) {
  return (
    <FilterChip label="Payload contains" selected={value} onClear={() => onChange(undefined)}>
      {(close) => (
        <SearchForm
          value={value}
          onChange={(text) => {
            onChange(text);
            close();
          }}
        />
      )}
    </FilterChip>
  );
}

function SearchForm({ value = "", onChange }: PayloadFilterProps) {
  const [text, setText] = useState(value);
  return (
    <form
      className="space-y-2 p-3"
      onSubmit={(event) => {
        event.preventDefault();
        onChange(text.trim() || undefined);
      }}
    >
      <Input
        aria-label="Text to find"
        maxLength={PAYLOAD_SEARCH.maxTextLength}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <p className="text-xs text-muted">
        Finds this text in data and metadata, newest event first. A period or an event type makes it faster.
      </p>
      <Button type="submit" variant="primary">
        Search
      </Button>
    </form>
  );
}

export function SearchProgress({ search }: { search: PayloadSearch }) {
  const { rows, error, running, finished, searched, backTo, stop, resume } = search;
  const state = running ? "Searching" : finished ? "Search complete" : "Search stopped";
  return (
    <div className="flex min-h-8 items-center gap-2 text-compact">
      {running && <LoaderCircle aria-hidden className="size-4 shrink-0 animate-spin text-muted" />}
      <div className="flex-1">
        {/* Busy, so that a screen reader announces the result and not every step. */}
        <p role="status" aria-busy={running}>
          <span className="font-medium">{state}.</span>{" "}
          <span className="text-muted tabular-nums">
            {pluralize(rows.length, "match", "matches")} in {pluralize(searched, "event")}
            {backTo && `, back to ${formatTime(backTo)}`}.
          </span>
        </p>
        {error && (
          <p role="alert" className="text-danger">
            {errorText(error)}
          </p>
        )}
      </div>
      {!finished && <Button onClick={running ? stop : resume}>{running ? "Stop" : "Continue"}</Button>}
    </div>
  );
}
