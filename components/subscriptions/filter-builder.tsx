import { Plus, Trash2 } from "lucide-react";
import { Field } from "@/components/patterns/form";
import { AutocompleteInput } from "@/components/patterns/autocomplete-input";
import { Button, IconButton } from "@/components/ui/button";
import { Input, Options, Select } from "@/components/ui/input";
import type { RawJson } from "@/sdk";
import {
  BLANK,
  OPERATORS,
  operandOf,
  problemOf,
  takesValue,
  type Condition,
  type Conditions,
} from "./conditions";
import { fieldPathsOf } from "./fields";

const OTHER_FIELDS = ["tags", "source", "version", "type"];

/** A number never matches a string, so this says which of the two was typed. */
function readingOf(condition: Condition): string | undefined {
  if (problemOf(condition) || !/\d/.test(condition.value) || condition.operator === "regex") return undefined;
  const { kind, text } = operandOf(condition);
  if (kind === "number") return `Compared as the number ${text}.`;
  return kind === "string" ? `Compared as the text ${text}.` : undefined;
}

interface FilterBuilderProps {
  value: Conditions;
  onChange(value: Conditions): void;
  /** A payload whose fields are suggested. */
  sample: RawJson | null | undefined;
}

export function FilterBuilder({ value: { join, list }, onChange, sample }: FilterBuilderProps) {
  const fields = [...(sample ? fieldPathsOf(sample) : []), ...OTHER_FIELDS];
  const setList = (list: Condition[]) => onChange({ join, list });
  return (
    <div className="space-y-3">
      {list.length === 0 && (
        <p className="text-compact text-muted">Without conditions, every event of this type is sent.</p>
      )}
      {list.map((condition, index) => {
        const edit = (change: Partial<Condition>) => setList(list.with(index, { ...condition, ...change }));
        return (
          <Field
            key={index}
            group
            name={`filter.${join}.${index}`}
            label={`Condition ${index + 1}`}
            className="[&>legend]:sr-only"
            hint={readingOf(condition)}
            describeError={({ message }) =>
              message.replace(/^The operator \w+/, `“${OPERATORS[condition.operator]}”`)
            }
          >
            <div className="grid grid-cols-[1fr_1fr_auto] items-center gap-2 max-sm:[&>:first-child]:col-span-3 sm:grid-cols-[4fr_9.5rem_3fr_auto]">
              <AutocompleteInput
                aria-label="Field"
                placeholder="data.amount"
                suggestions={fields}
                value={condition.field}
                onChange={({ target }) => edit({ field: target.value })}
              />
              <Select
                aria-label="Operator"
                value={condition.operator}
                onChange={({ target }) => edit({ operator: target.value as Condition["operator"] })}
              >
                <Options choices={Object.entries(OPERATORS)} />
              </Select>
              <Input
                aria-label="Value"
                autoCapitalize="none"
                autoComplete="off"
                spellCheck={false}
                placeholder={["in", "nin"].includes(condition.operator) ? "EUR, USD" : undefined}
                className={takesValue(condition) ? "font-mono" : "invisible"}
                value={condition.value}
                onChange={({ target }) => edit({ value: target.value })}
              />
              <IconButton
                icon={Trash2}
                label={`Remove condition ${index + 1}`}
                onClick={() => setList(list.toSpliced(index, 1))}
              />
            </div>
          </Field>
        );
      })}
      <div className="flex flex-wrap items-center justify-between gap-2">
        <Button icon={Plus} onClick={() => setList([...list, BLANK])}>
          Add condition
        </Button>
        {list.length > 1 && (
          <Select
            aria-label="How conditions combine"
            value={join}
            onChange={({ target }) => onChange({ list, join: target.value as Conditions["join"] })}
          >
            <option value="all">Match all conditions</option>
            <option value="any">Match any condition</option>
          </Select>
        )}
      </div>
      {list.length > 0 && (
        <p className="text-compact text-muted">
          The number 42 does not match the string "42". Use data.labels[*] for any element of an array, and
          data["Item.State"] for a key that contains a dot.
        </p>
      )}
    </div>
  );
}
