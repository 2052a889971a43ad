import { Check, X } from "lucide-react";
import { useState } from "react";
import { CodeBlock } from "@/components/patterns/code-block";
import { formatDuration } from "@/components/patterns/format";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { Time } from "@/components/patterns/time";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Alert } from "@/components/ui/alert";
import { errorText, reword } from "@/components/ui/error-text";
import { Skeleton } from "@/components/ui/skeleton";
import { Tabs } from "@/components/ui/tabs";
import { LIMITS } from "@/lib/contract/limits";
import type { AttemptResponse } from "@/lib/contract/schemas/delivery";
import { isTransformationError } from "@/lib/contract/transformation";
import { AttemptTiming } from "./attempt-timing";
import { batchSizeOf, wasPulled } from "./delivery-method";
import { useRequestBody } from "./use-delivery";
import { causeLabel } from "./labels";

const TABS = { response: "Response", request: "Request", timing: "Timing" };

export function Attempts({ id, attempts }: { id: string; attempts: AttemptResponse[] }) {
  if (attempts.length === 0) return <RequestBody id={id} />;
  return (
    <section className="space-y-2">
      <h3 className="font-semibold tracking-tight">Attempts</h3>
      {attempts.toReversed().map((attempt, index) => (
        <Attempt key={attempt.attempted_at} id={id} attempt={attempt} latest={index === 0} />
      ))}
    </section>
  );
}

function Attempt({ id, attempt, latest }: { id: string; attempt: AttemptResponse; latest: boolean }) {
  const { http_status, error_type } = attempt;
  const error = attempt.error && reword(attempt.error);
  // A newer attempt must not collapse the attempt that the user is reading.
  const [startsOpen] = useState(latest);
  const [tab, setTab] = useState<keyof typeof TABS>(latest && http_status === null ? "request" : "response");
  const summary = (
    <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1">
      Attempt {attempt.attempt_number}
      <Badge tone={error_type ? "danger" : "success"} icon={error_type ? X : Check}>
        {http_status === null
          ? error_type
            ? causeLabel(error_type)
            : "Acknowledged"
          : `HTTP ${http_status}`}
      </Badge>
      {batchSizeOf(attempt) > 0 && (
        <span className="font-normal text-muted">In a batch of {batchSizeOf(attempt)}</span>
      )}
      <span className="ml-auto font-normal text-muted tabular-nums">
        {formatDuration(attempt.duration_ms)} · <Time value={attempt.attempted_at} />
      </span>
    </span>
  );
  if (isTransformationError(error_type)) {
    return (
      <Disclosure summary={summary} defaultOpen={startsOpen}>
        <Alert tone="neutral" title="No request was sent.">
          {error}
        </Alert>
      </Disclosure>
    );
  }
  return (
    <Disclosure summary={summary} defaultOpen={startsOpen}>
      <div className="-mt-3">
        <Tabs label={`Attempt ${attempt.attempt_number}`} tabs={TABS} value={tab} onChange={setTab}>
          {tab === "response" &&
            (http_status === null ? (
              <Alert
                tone="neutral"
                title={
                  error ? "No response was received." : "The receiver pulled and acknowledged this delivery."
                }
              >
                {error}
              </Alert>
            ) : (
              <ResponseDetails attempt={attempt} />
            ))}
          {tab === "request" && (
            <>
              <HeaderList
                label="Request headers"
                firstLine={`${wasPulled(attempt) ? "Pulled from" : "POST"} ${attempt.url}`}
                headers={attempt.request_headers}
              />
              <RequestBody id={id} attempt={attempt} />
            </>
          )}
          {tab === "timing" && <AttemptTiming attempt={attempt} />}
        </Tabs>
      </div>
    </Disclosure>
  );
}

export function ResponseDetails({ attempt }: { attempt: AttemptResponse }) {
  const { response_body: body, response_headers, http_status } = attempt;
  const truncated = new Blob([body ?? ""]).size >= LIMITS.responseBodyBytes;
  return (
    <>
      {body ? (
        <JsonViewer label={truncated ? "Response body (first 4 KiB)" : "Response body"} text={body} />
      ) : (
        <p className="text-compact text-muted">
          {batchSizeOf(attempt) > 1
            ? "Response bodies are not stored for batches. Send a test event to see the endpoint's response."
            : "The response body was empty or has been erased."}
        </p>
      )}
      <HeaderList
        label="Response headers"
        firstLine={`HTTP ${http_status}`}
        headers={response_headers ?? {}}
      />
    </>
  );
}

export function HeaderList({
  label,
  firstLine,
  headers,
}: {
  label: string;
  firstLine: string;
  headers: Record<string, string>;
}) {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return <CodeBlock label={label} code={[firstLine, ...lines].join("\n")} plain wrap />;
}

function RequestBody({ id, attempt }: { id: string; attempt?: AttemptResponse }) {
  const body = useRequestBody(id, attempt);
  if (body.error) return <Alert tone="neutral">{errorText(body.error)}</Alert>;
  const label = attempt && batchSizeOf(attempt) > 0 ? "Request body (this event only)" : "Request body";
  return body.data ? <JsonViewer label={label} text={body.data} /> : <Skeleton className="h-40" />;
}
