import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useVersions } from "./use-versions";
import { Deprecated, Versions } from "./versions";
import { FormDialog } from "@/components/patterns/form-dialog";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { useApi, useCan } from "@/components/auth/session";
import { Alert } from "@/components/ui/alert";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Sheet, type RowSheetProps } from "@/components/ui/sheet";
import type { EventTypeResponse, TypeVersion } from "@/lib/contract/schemas/event-type";
import { TypeDialog } from "./type-dialog";
import { VersionDialog } from "./version-dialog";

export function EventTypeFlags({ validate, has_schema, internal, deprecated }: EventTypeResponse) {
  return (
    <span className="inline-flex gap-1">
      {validate &&
        (has_schema ? <Badge tone="success">Validated</Badge> : <Badge tone="warning">No schema</Badge>)}
      {internal && <Badge>Internal</Badge>}
      {deprecated && <Deprecated />}
    </span>
  );
}

export function AdminEventTypeSheet({ type, ...sheet }: RowSheetProps & { type: EventTypeResponse }) {
  const { name, description, example, versions } = type;
  const api = useApi();
  const canEdit = useCan("administer");
  const newest = useVersions(type).data?.[0];
  const [dialog, open] = useState<ReactNode>();
  const onClose = () => open(undefined);
  const confirm = (what: string, consequence: string, remove: () => Promise<unknown>) =>
    open(
      <FormDialog
        danger
        title={`Remove ${what}?`}
        description={consequence}
        action="Remove"
        onSubmit={remove}
        onClose={onClose}
      />,
    );

  const removeType = () =>
    confirm(
      name,
      "This also removes the type's versions and version pins. Events and subscriptions are kept.",
      () => api.eventTypes.delete({ name }).then(sheet.onClose),
    );
  const removeVersion = ({ version }: TypeVersion) =>
    confirm(`version ${version}`, "Endpoints pinned to this version will receive all versions.", () =>
      api.eventTypes.deleteVersion({ name, version }),
    );

  const actions = canEdit && (
    <>
      <Button variant="ghost" onClick={removeType}>
        Remove
      </Button>
      <Button onClick={() => open(<TypeDialog old={type} onClose={onClose} />)}>Edit</Button>
      <Button
        variant="primary"
        onClick={() => open(<VersionDialog type={type} initial={newest} onClose={onClose} />)}
      >
        <Plus />
        Add version
      </Button>
    </>
  );
  const actionsFor = (shown: TypeVersion) => (
    <>
      <IconButton
        icon={Pencil}
        label={`Edit version ${shown.version}`}
        onClick={() => open(<VersionDialog type={type} old={shown} initial={shown} onClose={onClose} />)}
      />
      <IconButton
        icon={Trash2}
        label={`Remove version ${shown.version}`}
        onClick={() => removeVersion(shown)}
      />
    </>
  );

  return (
    <Sheet title={name} subtitle={<EventTypeFlags {...type} />} actions={actions} {...sheet}>
      {description && <p className="wrap-anywhere whitespace-pre-line">{description}</p>}
      <Versions key={name} type={type} actionsFor={canEdit ? actionsFor : undefined} />
      {type.validate && !type.has_schema && (
        <Alert tone="warning" title="Event data is not validated">
          Validation is on, but no version of this type has a schema.
        </Alert>
      )}
      {versions.length === 0 && (
        <p className="text-muted">
          This event type has no versions yet. Add a version to define a JSON Schema and an example.
        </p>
      )}
      {example && <JsonViewer label="Default example" text={example.text} />}
      {dialog}
    </Sheet>
  );
}
