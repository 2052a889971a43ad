import type { ComponentProps, ReactNode } from "react";
import { Field } from "@/components/patterns/form";
import { Disclosure } from "@/components/ui/disclosure";
import { Input, Select } from "@/components/ui/input";
import { isShown, type ConfigValues } from "./config-values";
import { describeSettingError } from "./error-wording";
import { useDraft } from "./use-draft";
import type { Values } from "./values";

interface SettingProps<Name> {
  name: Name;
  label: string;
  hint?: ReactNode;
  errorsOf?: string[] | undefined;
}

/** A <Field> whose errors use the names and choices of this form. */
export function SettingField(props: ComponentProps<typeof Field>) {
  const { values } = useDraft();
  return <Field describeError={(error) => describeSettingError(error, values)} {...props} />;
}

export function NumberField({
  defaultValue,
  unit,
  ...field
}: SettingProps<keyof ConfigValues> & { defaultValue?: number | string; unit?: string }) {
  const draft = useDraft();
  if (!isShown(field.name, draft.values)) return null;
  const unitName = field.name.endsWith("_ms") ? "ms" : unit;
  return (
    <SettingField {...field} unit={unitName ? { name: unitName } : undefined}>
      <Input
        inputMode="decimal"
        autoComplete="off"
        placeholder={defaultValue === undefined ? undefined : `Default: ${defaultValue.toLocaleString("en")}`}
        {...draft.control(field.name)}
      />
    </SettingField>
  );
}

export function ChoiceField({
  choices,
  ...field
}: SettingProps<keyof Values> & { choices: Record<string, string> }) {
  const draft = useDraft();
  return (
    <SettingField {...field}>
      <Select {...draft.control(field.name)}>
        {Object.entries(choices).map(([value, label]) => (
          <option key={value} value={value}>
            {value === draft.defaultValues[field.name] ? `${label} (default)` : label}
          </option>
        ))}
      </Select>
    </SettingField>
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
