import type { ReactNode } from "react";
import { Field } from "@/components/patterns/form";
import { Disclosure } from "@/components/ui/disclosure";
import { Input, Select } from "@/components/ui/input";
import { isShown, type ConfigValues } from "./config-values";
import type { Draft, Values } from "./use-draft";

interface SettingProps<Name> {
  draft: Draft;
  name: Name;
  label: string;
  hint?: ReactNode;
}

/** `usual` is what an empty one stands for. */
export function NumberField({
  draft,
  usual,
  ...field
}: SettingProps<keyof ConfigValues> & { usual?: number | string }) {
  if (!isShown(field.name, draft.values)) return null;
  return (
    <Field {...field}>
      <Input
        inputMode="decimal"
        autoComplete="off"
        placeholder={usual === undefined ? undefined : `Default: ${usual.toLocaleString("en")}`}
        {...draft.control(field.name)}
      />
    </Field>
  );
}

export function ChoiceField({
  draft,
  choices,
  ...field
}: SettingProps<keyof Values> & { choices: Record<string, string> }) {
  return (
    <Field {...field}>
      <Select {...draft.control(field.name)}>
        {Object.entries(choices).map(([value, words]) => (
          <option key={value} value={value}>
            {value === draft.usual[field.name] ? `${words} (default)` : words}
          </option>
        ))}
      </Select>
    </Field>
  );
}

interface FoldProps {
  title: string;
  state: string;
  hidden?: boolean;
  children: ReactNode;
}

/** A folded group of settings, with what they now amount to. */
export function SettingsSection({ title, state, hidden, children }: FoldProps) {
  if (hidden) return null;
  const summary = (
    <>
      <span className="shrink-0">{title}</span>
      <span className="ml-auto truncate pl-3 font-normal text-muted">{state}</span>
    </>
  );
  return <Disclosure summary={summary}>{children}</Disclosure>;
}
