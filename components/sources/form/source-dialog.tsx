import { useRouter } from "next/navigation";
import { useApi } from "@/components/auth/session";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useEdits } from "@/components/patterns/use-edits";
import { KIND_LABELS, pathOf } from "@/components/sources/labels";
import { Checkbox } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { invalidField } from "@/lib/contract/errors";
import { sourceName, type Source } from "@/lib/contract/schemas/sources/source";
import { validate } from "@/lib/contract/validate";
import { SelectField, TextField } from "./controls";
import { KIND_FIELDS } from "./kind-fields";
import { MapFields } from "./map-fields";
import { requestOf, valuesOf } from "./values";

/** Adds a source, or edits the given one. */
export function SourceDialog({ source, onClose }: { source?: Source; onClose(): void }) {
  const [api, router] = [useApi(), useRouter()];
  const saved = valuesOf(source);
  const { values, edit } = useEdits(saved);
  const draft = { saved, values, edit };
  const KindFields = KIND_FIELDS[values.kind];

  async function add() {
    const request = requestOf(values);
    validate(sourceName, request.name, "name");
    // PUT would replace that source.
    if ((await api.sources.list()).data.some(({ name }) => name === request.name))
      throw invalidField("name", "A source with this name already exists. Choose another name.");
    router.push(pathOf(await api.sources.put(request)));
  }

  async function save() {
    await api.sources.put(requestOf(values));
    toast.success("Source saved.");
  }

  return (
    <FormDialog
      wide
      title={source ? `Edit ${source.name}` : "Add a source"}
      description="Saving tests the connection first."
      action="Save source"
      onSubmit={source ? save : add}
      onClose={onClose}
    >
      {!source && (
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField draft={draft} of="name" label="Name" placeholder="orders" />
          <SelectField draft={draft} of="kind" label="Kind" choices={Object.entries(KIND_LABELS)} />
        </div>
      )}
      <KindFields draft={draft} />
      <MapFields draft={draft} />
      <Checkbox
        label="Create unknown tenants"
        hint="Otherwise their messages are rejected. A deleted tenant is never created again."
        checked={values.create_tenants}
        onChange={({ target }) => edit({ create_tenants: target.checked })}
      />
    </FormDialog>
  );
}
