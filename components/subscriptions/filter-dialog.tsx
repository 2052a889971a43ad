import { useState } from "react";
import { patternsIn, treeOf } from "@/components/event-types/type-tree";
import { useKnownTypes } from "@/components/event-types/use-known-types";
import { usePayload } from "@/components/events/use-payload";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { indentJson } from "@/components/patterns/indent-json";
import { AutocompleteInput } from "@/components/patterns/autocomplete-input";
import { useApi } from "@/components/auth/session";
import { InlineCode } from "@/components/ui/inline-code";
import { CodeTextarea } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { Segmented } from "@/components/ui/segmented";
import { toast } from "@/components/ui/toast";
import { parseField } from "@/components/endpoints/parse-field";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { SubscriptionResponse } from "@/lib/contract/schemas/subscription";
import { matchesType } from "@/lib/contract/type-pattern";
import { BLANK, conditionsOf, filterTextOf, type Conditions } from "./conditions";
import { FilterBuilder } from "./filter-builder";
import { Preview, usePreview } from "./preview";

interface FilterDialogProps {
  endpoint: EndpointResponse;
  /** The subscription to edit. */
  old: SubscriptionResponse | undefined;
  onClose(): void;
}

export function FilterDialog({ endpoint, old, onClose }: FilterDialogProps) {
  const api = useApi();
  const types = useKnownTypes().data ?? [];
  const [typed, setTyped] = useState(old?.event_type ?? "");
  const [json, setJson] = useState(old?.filter?.text ?? "");
  /** Set while the builder is shown. */
  const [built, setBuilt] = useState<Conditions | undefined>(
    old ? conditionsOf(json) : { join: "all", list: [BLANK] },
  );
  const event_type = typed.trim();
  const text = built ? filterTextOf(built) : json.trim();
  const nonBlank = built && { ...built, list: built.list.filter(({ field }) => field.trim()) };

  const preview = usePreview(event_type, nonBlank ? filterTextOf(nonBlank) : text);
  const ofType = types.filter(({ name }) => matchesType(event_type, name));
  const sample =
    usePayload(ofType.find((type) => type.last_event_id)?.last_event_id).data ?? ofType[0]?.example;
  const unfilteredPattern = endpoint.event_types.find((pattern) => matchesType(pattern, event_type));
  const buildable = conditionsOf(json);

  function switchTo(mode: "Builder" | "JSON") {
    if (mode === "JSON" && nonBlank) setJson(indentJson(filterTextOf(nonBlank)) ?? "");
    setBuilt(mode === "JSON" ? undefined : (built ?? buildable));
  }

  async function save() {
    const filter = parseField("filter", text);
    await api.subscriptions.create({ id: endpoint.id, event_type, filter, replaces: old?.id });
    toast.success("Subscription saved");
  }

  return (
    <FormDialog
      wide
      title={old ? "Edit filtered subscription" : "Add filtered subscription"}
      action="Save subscription"
      onSubmit={save}
      onClose={onClose}
    >
      <Field name="event_type" label="Event type">
        <AutocompleteInput
          placeholder="payment.*"
          suggestions={["*", ...patternsIn(treeOf(types))]}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Field>
      {unfilteredPattern && event_type && (
        <Alert tone="warning">
          This endpoint already subscribes to <InlineCode>{unfilteredPattern}</InlineCode> without a filter.
          This filter has no effect until you change that subscription under “Events to send”.
        </Alert>
      )}
      <div className="relative">
        <div className="absolute -top-1.5 right-0">
          <Segmented
            label="Filter editor"
            options={["Builder", "JSON"]}
            value={built ? "Builder" : "JSON"}
            onChange={switchTo}
          />
        </div>
        {built ? (
          <>
            <p className="mb-2 text-compact font-medium">Send the event only if</p>
            <FilterBuilder value={built} onChange={setBuilt} sample={sample} />
          </>
        ) : (
          <Field
            name="filter"
            label="Filter as JSON"
            hint={
              buildable
                ? 'You can nest "all", "any" and "not".'
                : "The builder cannot show this filter, because it supports only a flat list of conditions."
            }
          >
            <CodeTextarea
              rows={8}
              placeholder='{"data.amount": {"gte": 1000}}'
              value={json}
              onChange={({ target }) => setJson(target.value)}
            />
          </Field>
        )}
      </div>
      <Preview {...preview} />
    </FormDialog>
  );
}
