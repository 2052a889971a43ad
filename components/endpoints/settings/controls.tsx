import type { ReactNode } from "react";
import { Field } from "@/components/patterns/form";
import { Disclosure } from "@/components/ui/disclosure";
import { Input, Select } from "@/components/ui/input";
import { isShown, type ConfigValues } from "./config-values";
import { useDraft, type Values } from "./use-draft";

interface SettingProps<Name> {
  name: Name;
  label: string;
  hint?: ReactNode;
}

export function NumberField({
  defaultValue,
  ...field
}: SettingProps<keyof ConfigValues> & { defaultValue?: number | string }) {
  const draft = useDraft();
  if (!isShown(field.name, draft.values)) return null;
  return (
    <Field {...field}>
      <Input
        inputMode="decimal"
        autoComplete="off"
        placeholder={defaultValue === undefined ? undefined : `Default: ${defaultValue.toLocaleString("en")}`}
        {...draft.control(field.name)}
      />
    </Field>
  );
}

export function ChoiceField({
  choices,
  ...field
}: SettingProps<keyof Values> & { choices: Record<string, string> }) {
  const draft = useDraft();
  return (
    <Field {...field}>
      <Select {...draft.control(field.name)}>
        {Object.entries(choices).map(([value, label]) => (
          <option key={value} value={value}>
            {value === draft.defaultValues[field.name] ? `${label} (default)` : label}
          </option>
        ))}
      </Select>
    </Field>
  );
}

interface SettingsSectionProps {
  title: string;
  state: string;
  hidden?: boolean;
  children: ReactNode;
}

/** A collapsible group of settings. `state` summarizes their current values. */
export function SettingsSection({ title, state, hidden, children }: SettingsSectionProps) {
  if (hidden) return null;
  const summary = (
    <>
      <span className="shrink-0">{title}</span>
      <span className="ml-auto truncate pl-3 font-normal text-muted">{state}</span>
    </>
  );
  return <Disclosure summary={summary}>{children}</Disclosure>;
}
