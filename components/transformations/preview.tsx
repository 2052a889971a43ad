import { keepPreviousData } from "@tanstack/react-query";
import { clsx } from "clsx";
import { useDraft } from "@/components/endpoints/settings/use-draft";
import { Field } from "@/components/patterns/form";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { useDebounced } from "@/components/patterns/use-debounced";
import { useApiQuery } from "@/components/auth/session";
import { Select } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { Skeleton } from "@/components/ui/skeleton";
import { errorText } from "@/components/ui/error-text";
import { usePreviewRequest } from "./use-preview-request";

/** Previews the draft's expression after typing pauses. */
export function TransformationPreview() {
  const draft = useDraft();
  const { types, type, request: typed } = usePreviewRequest(draft);
  const request = { ...typed, transformation: useDebounced(typed.transformation) };
  const { data, error, isPlaceholderData } = useApiQuery(
    ["transformation-preview", request],
    (api, { signal }) => api.transformations.preview(request, { signal }),
    { placeholderData: keepPreviousData },
  );
  const outdated = isPlaceholderData || request.transformation !== typed.transformation;
  const problem = error ? errorText(error) : data?.error;

  return (
    <section aria-label="Preview" aria-busy={outdated} className="space-y-3">
      <Field name="sample" label="Sample event">
        <Select value={type} onChange={({ target }) => draft.setSampleType(target.value)}>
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
