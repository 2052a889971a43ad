import { useQueryClient } from "@tanstack/react-query";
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
import { invalidFields, type HookhaulError } from "@/lib/contract/errors";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { SubscriptionResponse } from "@/lib/contract/schemas/subscription";
import { matchesType } from "@/lib/contract/type-pattern";
import { BLANK, conditionsOf, filterTextOf, problemOf, type Conditions } from "./conditions";
import { FilterBuilder } from "./filter-builder";
import { overlapOf } from "./overlap";
import { Preview, usePreview } from "./preview";

interface FilterDialogProps {
  endpoint: EndpointResponse;
  /** The subscription to edit. */
  old: SubscriptionResponse | undefined;
  onClose(): void;
}

function checkConditions({ join, list }: Conditions): void {
  const errors = list.flatMap((condition, index) => {
    const message = condition.field.trim()
      ? problemOf(condition)
      : "Enter a field such as data.amount, or remove this condition.";
    return message ? [{ field: `filter.${join}.${index}`, message }] : [];
  });
  if (errors.length > 0) throw invalidFields(errors);
}

export function FilterDialog({ endpoint, old, onClose }: FilterDialogProps) {
  const api = useApi();
  const queries = useQueryClient();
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

  const [replaces, setReplaces] = useState(old?.id);
  const [initial] = useState({ event_type, text });

  const preview = usePreview({
    endpointId: endpoint.id,
    replaces,
    eventType: event_type,
    filter: nonBlank ? filterTextOf(nonBlank) : text,
    unfinished: nonBlank?.list.map(problemOf).find(Boolean),
  });
  const ofType = types.filter(({ name }) => matchesType(event_type, name));
  const sample =
    usePayload(ofType.find((type) => type.last_event_id)?.last_event_id).data ?? ofType[0]?.example;
  const overlap = overlapOf(endpoint, event_type);
  const buildable = conditionsOf(json);

  function switchTo(mode: "Builder" | "JSON") {
    if (mode === "JSON" && nonBlank) setJson(indentJson(filterTextOf(nonBlank)) ?? "");
    setBuilt(mode === "JSON" ? undefined : (built ?? buildable));
  }

  async function save() {
    if (built) checkConditions(built);
    const filter = parseField("filter", text);
    try {
      await api.subscriptions.create({ id: endpoint.id, event_type, filter, replaces });
    } catch (error) {
      if (!replaces || (error as HookhaulError).code !== "not_found") throw error;
      setReplaces(undefined);
      void queries.invalidateQueries();
      throw new Error(
        "Someone else changed or removed this subscription while you were editing. Save again to add yours as a new one.",
        { cause: error },
      );
    }
    toast.success("Subscription saved");
  }

  return (
    <FormDialog
      wide
      title={old ? "Edit filtered subscription" : "Add filtered subscription"}
      action="Save subscription"
      unsaved={event_type !== initial.event_type || text !== initial.text}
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
      {overlap && (
        <Alert tone="warning">
          This endpoint already subscribes to <InlineCode>{overlap.types}</InlineCode> without a filter. This
          filter has no effect {!overlap.isTotal && "on those events "}until you change that subscription
          under “Events to send”.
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
