import { useRef } from "react";
import { Field } from "@/components/patterns/form";
import { pluralize } from "@/components/patterns/format";
import { useApi } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { CodeInput, Input } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { invalidField, type FieldError } from "@/lib/contract/errors";
import type { ImportedType } from "@/lib/contract/schemas/event-type";
import { PreviewAndSaveDialog } from "./preview-and-save-dialog";
import { SchemaWarnings } from "./schema-warnings";

const OUTCOMES = { created: "New", updated: "Changed", unchanged: "Unchanged" };

/** `file.text()` would silently replace the bytes that are not UTF-8. */
async function readUtf8(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw invalidField("document", "This file is not UTF-8 text. Save it as UTF-8.");
  }
}

/** Most errors name a place in the file, such as "webhooks.order". */
const withLocation = ({ field, message }: FieldError) =>
  field.includes(".") && `In ${field.replace(/^document\./, "")}: ${message}`;

export function ImportDialog({ onClose }: { onClose(): void }) {
  const api = useApi();
  const picker = useRef<HTMLInputElement>(null);

  async function send(values: Record<string, string>, dry_run: boolean) {
    const file = picker.current!.files![0];
    if (!file) throw invalidField("document", "Select a file.");
    const request = { document: await readUtf8(file), version: values.version!.trim() || undefined, dry_run };
    return (await api.eventTypes.import(request)).data;
  }

  async function save(values: Record<string, string>) {
    toast.success(`Imported ${pluralize((await send(values, false)).length, "event type")}`);
  }

  return (
    <PreviewAndSaveDialog
      title="Import from OpenAPI"
      description="Each entry in the document's webhooks section becomes an event type, with its request body as the schema."
      actions={["Preview", "Import"]}
      preview={async (values) => <Preview types={await send(values, true)} />}
      save={save}
      onClose={onClose}
    >
      <Field name="document" describeError={withLocation} label="OpenAPI 3.1 file" hint="JSON or YAML.">
        <Input
          ref={picker}
          type="file"
          className="cursor-pointer py-1.5 file:mr-3 file:cursor-pointer file:font-medium file:text-ink"
        />
      </Field>
      <Field name="version" label="Version" optional hint="Defaults to the document's info.version.">
        <CodeInput />
      </Field>
    </PreviewAndSaveDialog>
  );
}

function Preview({ types }: { types: ImportedType[] }) {
  return (
    <ul aria-label="Import preview" className="divide-y rounded-lg border">
      {types.map(({ name, version, outcome, warnings }) => (
        <li key={name} className="space-y-1.5 px-3 py-2">
          <p className="flex flex-wrap items-center gap-2">
            <code className="text-xs font-medium wrap-anywhere">{name}</code>
            <span className="mr-auto text-compact text-muted">{version}</span>
            {warnings.length > 0 && <Badge tone="warning">{pluralize(warnings.length, "warning")}</Badge>}
            <Badge>{OUTCOMES[outcome]}</Badge>
          </p>
          {warnings.length > 0 && <SchemaWarnings warnings={warnings} />}
        </li>
      ))}
    </ul>
  );
}
