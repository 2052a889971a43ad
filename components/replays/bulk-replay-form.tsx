import { RotateCw } from "lucide-react";
import { useState } from "react";
import { endpointNameOf, useEndpoints } from "@/components/endpoints/endpoint-names";
import { causeLabel } from "@/components/deliveries/labels";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { pluralize, formatCount, withoutScheme } from "@/components/patterns/format";
import { TimeField, type Period } from "@/components/patterns/period-filter";
import { useDebounced } from "@/components/patterns/use-debounced";
import { useApi, useApiQuery, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Checkbox, Options, Select } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { errorText } from "@/components/ui/error-text";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { ReplaySource } from "@/lib/contract/schemas/task";
import type { Replay } from "./replay-progress";

/** The form's initial values. */
export interface ReplayScope extends Period {
  endpointId?: string;
  cause?: string;
  deliveryIds?: string[];
}

const BEGINNING = new Date(0).toISOString();

const EXTRA_SOURCES = {
  delivered: ["Delivered events", "Use this if your server lost events that it had received."],
  backfill: ["Missed events (backfill)", "Events published before this endpoint subscribed."],
} as const;

export function BulkReplayForm(props: ReplayScope & { onStarted(replay: Replay): void; onCancel(): void }) {
  const { cause, deliveryIds, onStarted, onCancel } = props;
  const api = useApi();
  const endpoints = useEndpoints() ?? [];
  const [choice, setChoice] = useState({
    endpoint_id: props.endpointId,
    since: props.since,
    until: props.until,
    extras: [] as ReplaySource[],
  });
  const choose = (change: Partial<typeof choice>) => setChoice({ ...choice, ...change });
  const { endpoint_id, since = BEGINNING, until, extras } = choice;
  const offered = cause ? [] : endpoint_id ? (["delivered", "backfill"] as const) : (["delivered"] as const);
  const include: ReplaySource[] = ["dead_lettered", ...offered.filter((source) => extras.includes(source))];

  const disabled = endpoints.filter(({ id, status }) => status === "disabled" && id === (endpoint_id ?? id));
  const canResume = useCan("manage_endpoints");
  const isDisabled = Boolean(endpoint_id) && disabled.length > 0;
  const [resume, blocked] = [isDisabled && canResume, isDisabled && !canResume];
  const request = { endpoint_id, since, until, include, cause, delivery_ids: deliveryIds, resume };
  const isBackwards = until !== undefined && Date.parse(until) <= Date.parse(since);
  const settled = useDebounced(choice) === choice;
  const count = useApiQuery(
    ["replays", "count", request],
    // With `resume`, the count also works before the list of endpoints shows that this one is disabled.
    (api, { signal }) =>
      api.replays.create({ ...request, resume: Boolean(endpoint_id), dry_run: true }, { signal }),
    {
      enabled: settled && !blocked && !isBackwards,
      gcTime: 0,
    },
  );
  const total = count.data?.total;

  return (
    <Form unsaved={false} onSubmit={async () => onStarted((await api.replays.create(request)) as Replay)}>
      {!deliveryIds && (
        <>
          <Field name="endpoint_id" label="Endpoint">
            <Select
              value={endpoint_id ?? ""}
              onChange={(event) => choose({ endpoint_id: event.target.value || undefined })}
            >
              <option value="">All endpoints</option>
              <Options choices={endpoints.map((endpoint) => [endpoint.id, endpointNameOf(endpoint)])} />
            </Select>
          </Field>
          <div className="grid gap-x-3 gap-y-1.5 sm:grid-cols-2">
            <TimeField name="since" label="From" time={props.since} onChange={(since) => choose({ since })} />
            <TimeField
              name="until"
              label="Until"
              time={props.until}
              onChange={(until) => choose({ until })}
            />
            {isBackwards && (
              <p role="alert" className="col-span-full text-compact text-danger">
                The end time must not be before the start time.
              </p>
            )}
            <p className="col-span-full text-compact text-muted">
              Times are in your time zone. Leave a field blank for no limit.
            </p>
          </div>
          {offered.length > 0 && (
            <Field name="include" label="In addition to dead letters, include" group>
              {offered.map((source) => (
                <Checkbox
                  key={source}
                  label={EXTRA_SOURCES[source][0]}
                  hint={EXTRA_SOURCES[source][1]}
                  checked={extras.includes(source)}
                  onChange={({ target }) =>
                    choose({
                      extras: target.checked ? [...extras, source] : extras.filter((each) => each !== source),
                    })
                  }
                  className="mt-2"
                />
              ))}
            </Field>
          )}
        </>
      )}
      {disabled.map((endpoint) => (
        <DisabledEndpoint
          key={endpoint.id}
          endpoint={endpoint}
          resumes={resume}
          onSelect={canResume && !resume ? () => choose({ endpoint_id: endpoint.id }) : undefined}
        />
      ))}
      {count.error && !blocked && (
        <Alert tone="danger" role="alert">
          {errorText(count.error)}
        </Alert>
      )}
      {!count.error && !blocked && !isBackwards && (
        <Alert tone={total ? "accent" : "neutral"} role="status" title={describeCount(total)}>
          {cause && <p>Only dead letters with this cause: {causeLabel(cause)}.</p>}
          {deliveryIds && total !== undefined && total < deliveryIds.length && (
            <p>
              The other deliveries were already replayed or erased, or their endpoint is disabled or deleted.
            </p>
          )}
        </Alert>
      )}
      <DialogActions>
        <Button onClick={onCancel}>Cancel</Button>
        <SubmitButton icon={RotateCw} disabled={resume ? total === undefined : !total || blocked}>
          {resume ? (total ? "Resume and replay" : "Resume") : "Replay"} {total ? formatCount(total) : ""}
        </SubmitButton>
      </DialogActions>
    </Form>
  );
}

function describeCount(total: number | undefined): string {
  if (total === undefined) return "Counting…";
  return total > 0
    ? `${pluralize(total, "delivery", "deliveries")} will be sent.`
    : "There is nothing to replay.";
}

interface DisabledEndpointProps {
  endpoint: EndpointResponse;
  resumes: boolean;
  onSelect: (() => void) | undefined;
}

function DisabledEndpoint({ endpoint: { url }, resumes, onSelect }: DisabledEndpointProps) {
  return (
    <Alert tone="warning" actions={onSelect && <Button onClick={onSelect}>Select endpoint</Button>}>
      {withoutScheme(url)} is disabled
      {resumes
        ? ". It is resumed when you confirm, and the replayed events are queued ahead of new ones."
        : ", so its dead letters are excluded."}
    </Alert>
  );
}
