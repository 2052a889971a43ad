import { useState } from "react";
import { invalidField } from "@/lib/contract/errors";

export interface HeaderRow {
  key: number;
  name: string;
  /** Undefined keeps a stored header's value. */
  value: string | undefined;
  stored: boolean;
}

export function headersPatch(rows: HeaderRow[], storedNames: string[]): Record<string, string | null> {
  const filled = rows
    .map((row) => ({ ...row, name: row.name.trim() }))
    .filter(({ name, value }) => name || value);
  const names = filled.map(({ name }) => name.toLowerCase());
  const duplicate = filled.find(({ name }, index) => names.indexOf(name.toLowerCase()) < index);
  if (duplicate)
    throw invalidField(
      `config.headers.${duplicate.name}`,
      "This header appears twice. Remove the duplicate.",
    );
  const cleared = filled.find(({ stored, value }) => stored && value?.trim() === "");
  if (cleared)
    throw invalidField(`config.headers.${cleared.name}`, "Enter the new value, or keep the current one.");
  return Object.fromEntries([
    ...storedNames.filter((name) => !filled.some((row) => row.name === name)).map((name) => [name, null]),
    ...filled.filter(({ value }) => value !== undefined).map(({ name, value }) => [name, value]),
  ]);
}

interface HeaderEdits {
  rows: HeaderRow[];
  /** The headers that the user has seen. A header that someone else adds later is left alone. */
  knownNames: string[];
}

export function useHeaderRows(storedNames: string[]) {
  const [edits, setEdits] = useState<HeaderEdits>();
  const { rows, knownNames } = edits ?? {
    rows: storedNames.map((name, key): HeaderRow => ({ key, name, value: undefined, stored: true })),
    knownNames: storedNames,
  };
  return {
    rows,
    isEdited: rows.length !== knownNames.length || rows.some(({ value }) => value !== undefined),
    setRows: (rows: HeaderRow[]) => setEdits({ rows, knownNames }),
    discard: () => setEdits(undefined),
    /** `latestNames` are the headers that are stored now. */
    patch(latestNames: string[]) {
      const rowFor = (name: string) =>
        rows.find((row) => row.name.trim().toLowerCase() === name.toLowerCase());
      const taken = latestNames.find((name) => !knownNames.includes(name) && rowFor(name)?.stored === false);
      if (!taken) return headersPatch(rows, knownNames);
      setEdits((current) => current && { ...current, knownNames: [...current.knownNames, taken] });
      throw invalidField(
        `config.headers.${rowFor(taken)!.name.trim()}`,
        "Someone else added this header while you were editing. Save again to overwrite its value.",
      );
    },
    /** Keeps the rows that were changed during the save. */
    markSaved: () =>
      setEdits((current) => {
        if (!current || current === edits) return undefined;
        const saved = rows.filter(({ name }) => name.trim());
        return {
          knownNames: saved.map(({ name }) => name.trim()),
          rows: current.rows.map((row) =>
            saved.includes(row) ? { ...row, name: row.name.trim(), value: undefined, stored: true } : row,
          ),
        };
      }),
  };
}
