import { Field } from "@/components/patterns/form";
import { Disclosure } from "@/components/ui/disclosure";
import { CodeInput, Options, Select } from "@/components/ui/input";
import type { Draft } from "./controls";
import type { MappedField, MappingKind } from "./values";

const FIELD_LABELS: Record<MappedField, string> = {
  tenant: "Tenant",
  type: "Event type",
  data: "Data",
  ordering_key: "Ordering key",
  idempotency_key: "Idempotency key",
  timestamp: "Timestamp",
  version: "Version",
  source: "Event source",
};

const CHOICES = [
  ["", "Not mapped"],
  ["path", "Path in the body"],
  ["header", "Header"],
  ["value", "Constant"],
] as const;

export function MapFields({ draft }: { draft: Draft }) {
  return (
    <Disclosure summary="Message mapping" defaultOpen={Object.keys(draft.saved.mappings).length > 0}>
      <p className="text-compact text-muted">
        A message is read as an event or a CloudEvent. For another shape, map at least the event type or the
        data. A path looks like <code>order.customer_id</code>.
      </p>
      {(Object.keys(FIELD_LABELS) as MappedField[]).map((field) => (
        <MappingField key={field} draft={draft} field={field} />
      ))}
    </Disclosure>
  );
}

function MappingField({ draft: { values, edit }, field }: { draft: Draft; field: MappedField }) {
  const label = FIELD_LABELS[field];
  const mapping = values.mappings[field] ?? { from: "", text: "" };
  const change = (changes: Partial<typeof mapping>) =>
    edit({ mappings: { ...values.mappings, [field]: { ...mapping, ...changes } } });
  return (
    <Field group name={`map.${field}`} label={label}>
      <div className="grid gap-2 sm:grid-cols-[11rem_1fr]">
        <Select
          aria-label={`${label} comes from`}
          value={mapping.from}
          onChange={({ target }) => change({ from: target.value as MappingKind | "" })}
        >
          <Options choices={CHOICES} />
        </Select>
        {mapping.from && (
          <CodeInput
            aria-label={`${label} ${mapping.from}`}
            value={mapping.text}
            onChange={({ target }) => change({ text: target.value })}
          />
        )}
      </div>
    </Field>
  );
}
