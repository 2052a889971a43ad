import { invalidField } from "@/lib/contract/errors";

export interface HeaderRow {
  key: number;
  name: string;
  /** For a stored header, empty keeps the value that it has. */
  value: string;
  stored: boolean;
}

export function headersPatch(rows: HeaderRow[], storedNames: string[]): Record<string, string | null> {
  const filled = rows
    .map((row) => ({ ...row, name: row.name.trim() }))
    .filter(({ name, value }) => name || value);
  const names = filled.map(({ name }) => name.toLowerCase());
  const twin = filled.find(({ name }, index) => names.indexOf(name.toLowerCase()) < index);
  if (twin) throw invalidField(`config.headers.${twin.name}`, "This name is given twice. Keep one.");
  return Object.fromEntries([
    ...storedNames.filter((name) => !filled.some((row) => row.name === name)).map((name) => [name, null]),
    ...filled.filter(({ stored, value }) => !stored || value).map(({ name, value }) => [name, value]),
  ]);
}
