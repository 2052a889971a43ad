import { Plus, Trash2 } from "lucide-react";
import { Field } from "@/components/patterns/form";
import { Button, IconButton } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { SecretInput } from "@/components/ui/secret-input";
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
          ? "The URL's origin has changed, so replace each value or remove the header."
          : "Values are encrypted and never shown again. "}
      </p>
      {headers.map((row, index) => (
        <Field
          key={row.key}
          group
          name={`config.headers.${row.name.trim()}`}
          label={`Header ${index + 1}`}
          className="[&>legend]:sr-only"
        >
          <div className="grid grid-cols-[1fr_auto] items-center gap-2 sm:grid-cols-[2fr_3fr_auto]">
            <Input
              aria-label="Name"
              placeholder="X-Api-Key"
              autoComplete="off"
              autoFocus={!row.stored}
              readOnly={row.stored}
              value={row.name}
              onChange={({ target }) => edit(row, { name: target.value })}
              className="font-mono max-sm:col-span-2"
            />
            <SecretInput
              aria-label="Value"
              placeholder="Value"
              stored={row.stored}
              value={row.value}
              onChange={(value) => edit(row, { value })}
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
