import { Plus, X } from "lucide-react";
import { useRef, useState } from "react";
import { Field } from "@/components/patterns/form";
import { Loaded } from "@/components/patterns/loaded";
import { Button } from "@/components/ui/button";
import { Checkbox, Input } from "@/components/ui/input";
import { eventTypePattern } from "@/lib/contract/schemas/primitives";
import { TypeCheckboxes, type Choice } from "./type-checkboxes";
import { treeOf } from "./type-tree";
import { matchesSearch, useKnownTypes } from "./use-known-types";
import { withPattern, type TypeSelection } from "./use-type-selection";

/** A longer tree starts collapsed. */
const MAX_EXPANDED_TYPES = 12;

interface TypePickerProps {
  selection: TypeSelection;
}

/** The field for an endpoint's `event_types`. */
export function TypePicker({ selection }: TypePickerProps) {
  const { value, setValue } = selection;
  const allEvents = value.includes("*");
  const beforeAll = useRef<string[]>([]);
  const chooseAll = () => {
    beforeAll.current = value;
    setValue(["*"]);
  };
  return (
    <Field group name="event_types" errorsOf={["add_event_types"]} label="Events to send">
      <div className="space-y-2.5">
        <Checkbox
          type="radio"
          name="event_selection"
          label="All events"
          hint="Includes event types that are added later."
          checked={allEvents}
          onChange={chooseAll}
        />
        <Checkbox
          type="radio"
          name="event_selection"
          label="Selected events"
          checked={!allEvents}
          onChange={() => setValue(beforeAll.current)}
        />
        {!allEvents && <Chooser selection={selection} />}
      </div>
    </Field>
  );
}

function Chooser({ selection: { value, setValue, text, setText, markAsSearch } }: TypePickerProps) {
  const known = useKnownTypes();
  const [inputError, setInputError] = useState<string>();
  const typed = text.trim();

  const without = (pattern: string) => value.filter((other) => other !== pattern);
  const pick = (patterns: string[]) => {
    setValue(patterns);
    markAsSearch();
  };
  const choice: Choice = {
    selected: value,
    add: (pattern) => pick(withPattern(value, pattern)),
    remove: (pattern) => pick(without(pattern)),
  };
  const addTyped = () => {
    if (!typed) return;
    const { error } = eventTypePattern.safeParse(typed);
    setInputError(error?.issues[0]!.message);
    if (error) return;
    setValue(withPattern(value, typed));
    setText("");
  };

  return (
    <div className="rounded-lg border">
      <div className="space-y-1.5 border-b p-2">
        <div className="flex items-center gap-2">
          <Input
            aria-label="Find or add an event type"
            aria-invalid={Boolean(inputError)}
            placeholder="Find or add an event type"
            autoCapitalize="none"
            autoComplete="off"
            value={text}
            onChange={(event) => {
              setText(event.target.value);
              setInputError(undefined);
            }}
            onKeyDown={(event) => {
              if (event.key !== "Enter") return;
              event.preventDefault();
              addTyped();
            }}
          />
          <Button icon={Plus} aria-label="Add event type" disabled={!typed} onClick={addTyped}>
            Add
          </Button>
        </div>
        {inputError && (
          <p role="alert" className="px-1 text-compact text-danger">
            {inputError}
          </p>
        )}
      </div>
      <div className="max-h-80 overflow-y-auto p-2">
        <Loaded query={known} skeleton="h-24">
          {(types) => {
            const shown = types.filter((type) => matchesSearch(type, typed.replace(/\*$/, "")));
            if (shown.length > 0) {
              const expanded = typed !== "" || shown.length <= MAX_EXPANDED_TYPES;
              return (
                <TypeCheckboxes
                  key={String(expanded)}
                  nodes={treeOf(shown)}
                  choice={choice}
                  expanded={expanded}
                />
              );
            }
            return (
              <p className="px-2 py-5 text-center text-compact text-muted">
                {typed
                  ? "No event types match. You can still add this name."
                  : "No event types yet. Enter a name such as order.created, or a wildcard such as order.*."}
              </p>
            );
          }}
        </Loaded>
      </div>
      <div className="flex min-h-11 items-center rounded-b-lg border-t bg-surface p-2">
        {value.length === 0 && <p className="px-1 text-compact text-muted">No event types selected.</p>}
        <ul aria-label="Selected event types" className="flex min-w-0 flex-wrap gap-1.5">
          {value.map((pattern) => (
            <li key={pattern} className="flex min-w-0 items-center rounded-md border bg-canvas pl-2">
              <code className="truncate text-xs">{pattern}</code>
              <button
                type="button"
                aria-label={`Remove ${pattern}`}
                onClick={() => setValue(without(pattern))}
                className="rounded-md p-1.5 text-muted hover:text-ink"
              >
                <X className="size-3" />
              </button>
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}
