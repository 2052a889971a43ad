import { keepPreviousData } from "@tanstack/react-query";
import { clsx } from "clsx";
import { useState } from "react";
import { useKnownTypes } from "@/components/event-types/use-known-types";
import { Field } from "@/components/patterns/form";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { useDebounced } from "@/components/patterns/use-debounced";
import { useApiQuery } from "@/components/auth/session";
import { Select } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { Skeleton } from "@/components/ui/skeleton";
import type { Format } from "@/lib/contract/schemas/format-config";

/** Previews an expression after typing pauses, on the latest event of a type or else on its example. */
export function TransformationPreview({ expression, format }: { expression: string; format: Format }) {
  const types = useKnownTypes().data ?? [];
  const [selected, setSelected] = useState<string>();
  const name = selected ?? types.find(({ last_event_id }) => last_event_id)?.name ?? "";
  const event_id = types.find((type) => type.name === name)?.last_event_id;
  const transformation = useDebounced(expression);
  const request = { transformation, format, ...(event_id ? { event_id } : { type: name || undefined }) };
  const { data, error, isPlaceholderData } = useApiQuery(
    ["transformation-preview", request],
    (api, { signal }) => api.transformations.preview(request, { signal }),
    { placeholderData: keepPreviousData },
  );
  const outdated = isPlaceholderData || transformation !== expression;
  const problem = error?.message ?? data?.error;

  return (
    <section aria-label="Preview" aria-busy={outdated} className="space-y-3">
      <Field name="sample" label="Sample event">
        <Select value={name} onChange={({ target }) => setSelected(target.value)}>
          <option value="">Test event</option>
          {types.map(({ name, last_event_id }) => (
            <option key={name} value={name}>
              {last_event_id ? "Latest" : "Example"} {name}
            </option>
          ))}
        </Select>
      </Field>
      <div role="status" className="empty:hidden">
        {problem && <Alert tone="danger">{problem}</Alert>}
      </div>
      {!data && !error && <Skeleton className="h-40" />}
      {data && (
        <div className={clsx("grid items-start gap-3", data.body && "md:grid-cols-2")}>
          <JsonViewer label="Input" text={data.input} />
          {data.body && <JsonViewer label="Result" text={data.body} />}
        </div>
      )}
    </section>
  );
}
