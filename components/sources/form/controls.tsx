import type { ComponentProps } from "react";
import { Field } from "@/components/patterns/form";
import { CodeInput, CodeTextarea, Options, Select } from "@/components/ui/input";
import { SecretInput } from "@/components/ui/secret-input";
import type { FieldError } from "@/lib/contract/errors";
import type { Values } from "./values";

export interface Draft {
  saved: Values;
  values: Values;
  edit(change: Partial<Values>): void;
}

type TextKey = { [Key in keyof Values]: Values[Key] extends string | undefined ? Key : never }[keyof Values];

interface ControlProps extends Omit<ComponentProps<typeof Field>, "children" | "name"> {
  draft: Draft;
  of: TextKey;
  /** The API's name for the field, where that is not `of`. */
  name?: string;
}

type TextProps = ControlProps & { placeholder?: string; rows?: number };

/** The API's advice is about the mask, which this form never shows as a value. */
const describeError = ({ message }: FieldError) =>
  message.startsWith("The host has changed.")
    ? "The saved credentials cannot be used with another host. Choose Replace, and enter them again."
    : undefined;

export function TextField({ draft, of, placeholder, rows, ...field }: TextProps) {
  const control = {
    placeholder,
    value: draft.values[of],
    onChange: ({ target }: { target: { value: string } }) => draft.edit({ [of]: target.value }),
  };
  return (
    <Field name={of} describeError={describeError} {...field}>
      {rows ? <CodeTextarea rows={rows} {...control} /> : <CodeInput autoCapitalize="none" {...control} />}
    </Field>
  );
}

export function SecretField({ draft, of, placeholder, rows, ...field }: TextProps) {
  return (
    <Field name={of} describeError={describeError} {...field}>
      <SecretInput
        stored={draft.saved[of] === undefined}
        value={draft.values[of]}
        onChange={(value) => draft.edit({ [of]: value })}
        placeholder={placeholder}
        rows={rows}
      />
    </Field>
  );
}

export function SelectField({ draft, of, choices, ...field }: ControlProps & ComponentProps<typeof Options>) {
  return (
    <Field name={of} {...field}>
      <Select value={draft.values[of]} onChange={({ target }) => draft.edit({ [of]: target.value })}>
        <Options choices={choices} />
      </Select>
    </Field>
  );
}
