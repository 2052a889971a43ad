import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi } from "@/components/auth/session";
import { Checkbox, CodeInput, Textarea } from "@/components/ui/input";
import { invalidField } from "@/lib/contract/errors";
import type { EventTypeResponse } from "@/lib/contract/schemas/event-type";
import { eventType } from "@/lib/contract/schemas/primitives";
import { JsonField, jsonFrom } from "./json-field";

const FLAGS = [
  ["validate", "Validate on publish", "Reject events that do not match their version's schema."],
  ["deprecated", "Deprecated", "Show tenants that this type is deprecated. Events are still delivered."],
  ["internal", "Internal", "Never deliver or show this type to tenants."],
] as const;

interface TypeDialogProps {
  old?: EventTypeResponse;
  /** Checked first, because a PUT would overwrite an existing type. */
  existingNames?: string[];
  onSaved?(name: string): void;
  onClose(): void;
}

export function TypeDialog({ old, existingNames, onSaved, onClose }: TypeDialogProps) {
  const api = useApi();

  async function save(values: Record<string, string>) {
    const { data: name, error } = eventType.safeParse(old?.name ?? values.name!.trim());
    if (error) throw invalidField("name", error.issues[0]!.message);
    if (existingNames?.includes(name))
      throw invalidField("name", "This event type already exists. Edit it, or use a different name.");
    const flags = Object.fromEntries(FLAGS.map(([key]) => [key, key in values]));
    const example = jsonFrom(values, "example", old?.example);
    await api.eventTypes.put({ name, description: values.description!.trim(), example, ...flags });
    onSaved?.(name);
  }

  return (
    <FormDialog
      wide
      title={old ? `Edit ${old.name}` : "New event type"}
      action={old ? "Save changes" : "Create event type"}
      onSubmit={save}
      onClose={onClose}
    >
      {!old && (
        <Field name="name" label="Name">
          <CodeInput placeholder="payment.completed" autoCapitalize="none" />
        </Field>
      )}
      <Field name="description" label="Description" optional>
        <Textarea rows={2} defaultValue={old?.description} />
      </Field>
      <JsonField
        name="example"
        label="Example"
        hint="Used for test events when a version has no example."
        rows={4}
        saved={old?.example}
      />
      {FLAGS.map(([key, label, hint]) => (
        <Checkbox key={key} name={key} label={label} hint={hint} defaultChecked={old?.[key]} />
      ))}
    </FormDialog>
  );
}
