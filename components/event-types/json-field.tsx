import { Field } from "@/components/patterns/form";
import { parseField } from "@/components/endpoints/parse-field";
import { indentJson } from "@/components/patterns/indent-json";
import { CodeTextarea } from "@/components/ui/input";
import type { RawJson } from "@/sdk";

interface JsonFieldProps {
  name: string;
  label: string;
  hint: string;
  rows: number;
  saved: RawJson | null | undefined;
}

export function JsonField({ rows, saved, ...field }: JsonFieldProps) {
  return (
    <Field optional {...field}>
      <CodeTextarea rows={rows} defaultValue={saved ? indentJson(saved.text) : ""} />
    </Field>
  );
}

/** Keeps the saved bytes if only the indentation differs. */
export function jsonFrom(values: Record<string, string>, name: string, saved: RawJson | null | undefined) {
  const typed = parseField(name, values[name]!);
  return typed && saved && indentJson(typed.text) === indentJson(saved.text) ? saved : typed;
}
