import { invalidField } from "@/lib/contract/errors";

export interface HeaderRow {
  key: number;
  name: string;
  /** For a stored header, an empty string keeps the current value. */
  value: string;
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
  return Object.fromEntries([
    ...storedNames.filter((name) => !filled.some((row) => row.name === name)).map((name) => [name, null]),
    ...filled.filter(({ stored, value }) => !stored || value).map(({ name, value }) => [name, value]),
  ]);
}
