import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi } from "@/components/auth/session";
import { Checkbox, Input, Textarea } from "@/components/ui/input";
import { invalidField } from "@/lib/contract/errors";
import type { EventTypeResponse } from "@/lib/contract/schemas/event-type";
import { eventType } from "@/lib/contract/schemas/primitives";
import { JsonField, jsonFrom } from "./json-field";

const SWITCHES = [
  ["validate", "Validate on publish", "An event that does not fit its version's schema is refused."],
  ["deprecated", "Deprecated", "Tenants see the mark. Its events are still delivered."],
  ["internal", "Internal", "Never sent or shown to tenants."],
] as const;

interface TypeDialogProps {
  old?: EventTypeResponse;
  /** A PUT would replace the type that has a new one's name. */
  taken?: string[];
  onSaved?(name: string): void;
  onClose(): void;
}

export function TypeDialog({ old, taken, onSaved, onClose }: TypeDialogProps) {
  const api = useApi();

  async function save(values: Record<string, string>) {
    const { data: name, error } = eventType.safeParse(old?.name ?? values.name!.trim());
    if (error) throw invalidField("name", error.issues[0]!.message);
    if (taken?.includes(name))
      throw invalidField("name", "The catalogue has this type already. Edit it there.");
    const switches = Object.fromEntries(SWITCHES.map(([key]) => [key, key in values]));
    const example = jsonFrom(values, "example", old?.example);
    await api.eventTypes.put({ name, description: values.description!.trim(), example, ...switches });
    onSaved?.(name);
  }

  return (
    <FormDialog
      wide
      title={old ? `Edit ${old.name}` : "New event type"}
      action={old ? "Save changes" : "Create type"}
      onSubmit={save}
      onClose={onClose}
    >
      {!old && (
        <Field name="name" label="Name">
          <Input
            placeholder="payment.completed"
            className="font-mono"
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
          />
        </Field>
      )}
      <Field name="description" label="Description" optional>
        <Textarea rows={2} defaultValue={old?.description} />
      </Field>
      <JsonField
        name="example"
        label="Example"
        hint="For test events, where a version has none of its own."
        rows={4}
        saved={old?.example}
      />
      {SWITCHES.map(([key, label, hint]) => (
        <Checkbox key={key} name={key} label={label} hint={hint} defaultChecked={old?.[key]} />
      ))}
    </FormDialog>
  );
}
