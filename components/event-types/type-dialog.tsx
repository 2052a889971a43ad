import { useRef } from "react";
import { allPages } from "@/components/patterns/all-pages";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi } from "@/components/auth/session";
import { Checkbox, CodeInput, Textarea } from "@/components/ui/input";
import { invalidField } from "@/lib/contract/errors";
import type { EventTypeResponse } from "@/lib/contract/schemas/event-type";
import { eventType } from "@/lib/contract/schemas/primitives";
import { RawJson } from "@/sdk";
import { JsonField, jsonFrom } from "./json-field";

const FLAGS = [
  ["validate", "Validate on publish", "Reject events that do not match their version's schema."],
  ["deprecated", "Deprecated", "Show tenants that this type is deprecated. Events are still delivered."],
  ["internal", "Internal", "Never deliver or show this type to tenants."],
] as const;

interface TypeDialogProps {
  old?: EventTypeResponse;

  onSaved?(name: string): void;
  onClose(): void;
}

export function TypeDialog({ old, onSaved, onClose }: TypeDialogProps) {
  const api = useApi();

  const sentName = useRef<string>(undefined);

  const fieldsFrom = (values: Record<string, string>) => ({
    description: values.description!.trim(),
    example: jsonFrom(values, "example", old?.example) ?? new RawJson("null"),
    validate: "validate" in values,
    deprecated: "deprecated" in values,
    internal: "internal" in values,
  });

  async function create(values: Record<string, string>) {
    const { data: name, error } = eventType.safeParse(values.name!.trim());
    if (error) throw invalidField("name", error.issues[0]!.message);
    const fields = fieldsFrom(values);
    // A PUT would overwrite a type with this name. After a lost response, that type is this form's own.
    if (name !== sentName.current) {
      const existing = await allPages((page) => api.eventTypes.list(page));
      if (existing.some((type) => type.name === name))
        throw invalidField("name", "This event type already exists. Edit it, or use a different name.");
    }
    sentName.current = name;
    await api.eventTypes.put({ name, ...fields });
    onSaved?.(name);
  }

  /** Only changes are sent, so that a flag that another admin has set meanwhile stays. */
  function update(saved: EventTypeResponse, values: Record<string, string>) {
    const { example, ...plain } = fieldsFrom(values);
    const changes = Object.entries(plain).filter(
      ([key, value]) => value !== saved[key as keyof typeof plain],
    );
    return api.eventTypes.update({
      name: saved.name,
      ...Object.fromEntries(changes),
      ...(example.text !== (saved.example?.text ?? "null") && { example }),
    });
  }

  return (
    <FormDialog
      wide
      title={old ? `Edit ${old.name}` : "New event type"}
      action={old ? "Save changes" : "Create event type"}
      onSubmit={(values) => (old ? update(old, values) : create(values))}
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
      <Field name="validate" label="Options" group>
        {FLAGS.map(([key, label, hint]) => (
          <Checkbox
            key={key}
            name={key}
            label={label}
            hint={hint}
            defaultChecked={old?.[key]}
            className="py-1"
          />
        ))}
      </Field>
    </FormDialog>
  );
}
