import { Plus, X } from "lucide-react";
import { useRef, useState } from "react";
import { Field } from "@/components/patterns/form";
import { Loaded } from "@/components/patterns/loaded";
import { Button } from "@/components/ui/button";
import { Checkbox, Input } from "@/components/ui/input";
import { eventTypePattern } from "@/lib/contract/schemas/primitives";
import { matchesType } from "@/lib/contract/type-pattern";
import { TypeCheckboxes, type Choice } from "./type-checkboxes";
import { treeOf } from "./type-tree";
import { mentions, useKnownTypes } from "./use-known-types";

/** A longer tree starts out folded. */
const MOST_UNFOLDED = 12;

interface TypePickerProps {
  value: string[];
  onChange(value: string[]): void;
}

/** The field for an endpoint's `event_types`. */
export function TypePicker({ value, onChange }: TypePickerProps) {
  const takesAll = value.includes("*");
  const beforeAll = useRef<string[]>([]);
  const chooseAll = () => {
    beforeAll.current = value;
    onChange(["*"]);
  };
  return (
    <Field group name="event_types" label="Events to send">
      <div className="space-y-2.5">
        <Checkbox
          type="radio"
          name="reach"
          label="All events"
          hint="Also those of types that are added later."
          checked={takesAll}
          onChange={chooseAll}
        />
        <Checkbox
          type="radio"
          name="reach"
          label="Only the types that I choose"
          checked={!takesAll}
          onChange={() => onChange(beforeAll.current)}
        />
        {!takesAll && <Chooser value={value} onChange={onChange} />}
      </div>
    </Field>
  );
}

function Chooser({ value, onChange }: TypePickerProps) {
  const known = useKnownTypes();
  const [search, setSearch] = useState("");
  const [refusal, setRefusal] = useState<string>();
  const typed = search.trim();

  const choice: Choice = {
    chosen: value,
    add: (pattern) => onChange([...value.filter((other) => !matchesType(pattern, other)), pattern]),
    remove: (pattern) => onChange(value.filter((other) => other !== pattern)),
  };
  const addTyped = () => {
    if (!typed) return;
    const { error } = eventTypePattern.safeParse(typed);
    setRefusal(error?.issues[0]!.message);
    if (error) return;
    choice.add(typed);
    setSearch("");
  };

  return (
    <div className="rounded-lg border">
      <div className="space-y-1.5 border-b p-2">
        <div className="flex items-center gap-2">
          <Input
            aria-label="Find or add an event type"
            aria-invalid={Boolean(refusal)}
            placeholder="Find or add a type"
            autoCapitalize="none"
            autoComplete="off"
            value={search}
            onChange={(event) => {
              setSearch(event.target.value);
              setRefusal(undefined);
            }}
            onKeyDown={(event) => {
              if (event.key !== "Enter") return;
              event.preventDefault();
              addTyped();
            }}
          />
          <Button variant="secondary" aria-label="Add the typed type" disabled={!typed} onClick={addTyped}>
            <Plus />
            Add
          </Button>
        </div>
        {refusal && (
          <p role="alert" className="px-1 text-compact text-danger">
            {refusal}
          </p>
        )}
      </div>
      <div className="max-h-80 overflow-y-auto p-2">
        <Loaded query={known} skeleton="h-24">
          {(types) => {
            const shown = types.filter((type) => mentions(type, typed.replace(/\*$/, "")));
            if (shown.length > 0) {
              const unfolded = typed !== "" || shown.length <= MOST_UNFOLDED;
              return (
                <TypeCheckboxes
                  key={String(unfolded)}
                  nodes={treeOf(shown)}
                  choice={choice}
                  unfolded={unfolded}
                />
              );
            }
            return (
              <p className="px-2 py-5 text-center text-compact text-muted">
                {typed
                  ? "No known type matches. You can add it all the same."
                  : "No types are known yet. Type one above, such as order.created, or order.* for a whole branch."}
              </p>
            );
          }}
        </Loaded>
      </div>
      <div className="flex min-h-11 items-center rounded-b-lg border-t bg-surface p-2">
        {value.length === 0 && <p className="px-1 text-compact text-muted">None chosen yet.</p>}
        <ul aria-label="Chosen types" className="flex min-w-0 flex-wrap gap-1.5">
          {value.map((pattern) => (
            <li key={pattern} className="flex min-w-0 items-center rounded-md border bg-canvas pl-2">
              <code className="truncate text-xs">{pattern}</code>
              <button
                type="button"
                aria-label={`Remove ${pattern}`}
                onClick={() => choice.remove(pattern)}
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
