import { Field } from "@/components/patterns/form";
import { useApi } from "@/components/auth/session";
import { Checkbox, CodeInput } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { invalidField } from "@/lib/contract/errors";
import type { EventTypeResponse, TypeVersion } from "@/lib/contract/schemas/event-type";
import { JsonField, jsonFrom } from "./json-field";
import { PreviewAndSaveDialog } from "./preview-and-save-dialog";
import { SchemaWarnings } from "./schema-warnings";

interface VersionDialogProps {
  type: EventTypeResponse;
  old?: TypeVersion | undefined;
  initial: TypeVersion | undefined;
  onClose(): void;
}

export function VersionDialog({ type: { name, versions }, old, initial, onClose }: VersionDialogProps) {
  const api = useApi();

  function put(values: Record<string, string>, dry_run: boolean) {
    const version = old?.version ?? values.version!.trim();
    if (!version)
      throw invalidField("version", "Enter the version that publishers will send with each event.");
    if (!old && versions.includes(version))
      throw invalidField("version", "This version already exists. Edit it instead.");
    const json = {
      schema: jsonFrom(values, "schema", initial?.schema),
      example: jsonFrom(values, "example", initial?.example),
    };
    return api.eventTypes.putVersion({ name, version, ...json, deprecated: "deprecated" in values, dry_run });
  }

  async function preview(values: Record<string, string>) {
    const { warnings } = await put(values, true);
    return (
      warnings.length > 0 && (
        <Alert tone="warning" title="Review these warnings before you save">
          <SchemaWarnings warnings={warnings} />
        </Alert>
      )
    );
  }

  return (
    <PreviewAndSaveDialog
      title={old ? `Edit version ${old.version} of ${name}` : `New version of ${name}`}
      actions={["Save version", "Save anyway"]}
      preview={preview}
      save={(values) => put(values, false)}
      onClose={onClose}
    >
      {!old && (
        <Field name="version" label="Version">
          <CodeInput placeholder="2026-07-01" />
        </Field>
      )}
      <JsonField
        name="schema"
        label="JSON Schema"
        hint="Describes the event's data."
        rows={8}
        saved={initial?.schema}
      />
      <JsonField
        name="example"
        label="Example"
        hint="Used for test events of this version."
        rows={4}
        saved={initial?.example}
      />
      <Checkbox name="deprecated" label="Deprecated" defaultChecked={old?.deprecated} />
    </PreviewAndSaveDialog>
  );
}
