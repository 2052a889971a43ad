import { useState } from "react";
import { useEdits } from "@/components/patterns/use-edits";
import { invalidField } from "@/lib/contract/errors";
import { eventTypePattern } from "@/lib/contract/schemas/primitives";
import { matchesType } from "@/lib/contract/type-pattern";
import { matchesSearch, useKnownTypes } from "./use-known-types";

const flags = (patterns: string[], selected: boolean) =>
  Object.fromEntries(patterns.map((each) => [each, selected]));

export const withPattern = (patterns: string[], added: string) => [
  ...patterns.filter((other) => !matchesType(added, other)),
  added,
];

const NO_INPUT = { text: "", wasSearch: false };

/** The state of a <TypePicker>. Only the user's changes are kept, so types that others add or remove show through. */
export function useTypeSelection(saved: string[]) {
  const known = useKnownTypes().data ?? [];
  const edits = useEdits(flags(saved, true));
  const [input, setInput] = useState(NO_INPUT);
  const value = Object.keys(edits.values).filter((pattern) => edits.values[pattern]);
  const typed = input.text.trim();
  const isUnadded = typed !== "" && !input.wasSearch && !value.some((pattern) => matchesType(pattern, typed));

  return {
    value,
    text: input.text,
    isEdited: isUnadded || value.length !== saved.length || value.some((pattern) => !saved.includes(pattern)),
    setText: (text: string) => setInput({ text, wasSearch: false }),
    /** The text has served to find a checkbox, so it is not a type to add. */
    markAsSearch: () => setInput({ ...input, wasSearch: true }),
    setValue: (next: string[]) =>
      edits.edit({
        ...flags(
          value.filter((pattern) => !next.includes(pattern)),
          false,
        ),
        ...flags(
          next.filter((pattern) => !value.includes(pattern)),
          true,
        ),
      }),
    /** The types to save, including one that was typed but not added. Throws if that text may be something else. */
    read(): string[] {
      if (!isUnadded) return value;
      const { error } = eventTypePattern.safeParse(typed);
      const isPartOfName =
        known.some((type) => matchesSearch(type, typed)) && !known.some(({ name }) => name === typed);
      if (!error && !isPartOfName) return withPattern(value, typed);
      const message =
        error?.issues[0]!.message ?? "Select a type from the list, or click Add to use this exact name.";
      throw invalidField("event_types", `“${typed}” has not been added. ${message}`);
    },
    markSaved() {
      edits.markSaved();
      setInput((current) => (current === input ? NO_INPUT : current));
    },
    discard() {
      edits.discard();
      setInput(NO_INPUT);
    },
  };
}

export type TypeSelection = ReturnType<typeof useTypeSelection>;
