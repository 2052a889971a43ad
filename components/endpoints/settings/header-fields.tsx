import { Plus, Trash2 } from "lucide-react";
import { Field } from "@/components/patterns/form";
import { Button, IconButton } from "@/components/ui/button";
import { CodeInput, Input } from "@/components/ui/input";
import { MASK } from "@/lib/contract/limits";
import type { HeaderRow } from "./header-rows";
import { useDraft } from "./use-draft";

export function HeaderFields() {
  const { headers, setHeaders, changesOrigin } = useDraft();
  const edit = (row: HeaderRow, change: Partial<HeaderRow>) =>
    setHeaders(headers.map((other) => (other === row ? { ...row, ...change } : other)));
  const add = () =>
    setHeaders([...headers, { key: (headers.at(-1)?.key ?? 0) + 1, name: "", value: "", stored: false }]);
  return (
    <>
      <p className="text-compact text-muted">
        These headers are sent with every request.{" "}
        {changesOrigin
          ? "The URL's origin has changed, so re-enter each value or remove the header."
          : "Values are encrypted and never shown again. Leave a value blank to keep it."}
      </p>
      {headers.map((row, index) => (
        <Field
          key={row.key}
          group
          name={`config.headers.${row.name.trim()}`}
          label={`Header ${index + 1}`}
          className="[&>legend]:sr-only"
        >
          <div className="flex items-center gap-2">
            <Input
              aria-label="Name"
              placeholder="X-Api-Key"
              autoComplete="off"
              autoFocus={!row.stored}
              readOnly={row.stored}
              value={row.name}
              onChange={({ target }) => edit(row, { name: target.value })}
              className="font-mono"
            />
            <CodeInput
              aria-label="Value"
              placeholder={row.stored && !changesOrigin ? MASK : "Value"}
              value={row.value}
              onChange={({ target }) => edit(row, { value: target.value })}
            />
            <IconButton
              icon={Trash2}
              label={`Remove ${row.name || "this header"}`}
              onClick={() => setHeaders(headers.filter((other) => other !== row))}
            />
          </div>
        </Field>
      ))}
      <Button icon={Plus} onClick={add}>
        Add header
      </Button>
    </>
  );
}
