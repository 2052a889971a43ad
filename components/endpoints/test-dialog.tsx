import { useState } from "react";
import { HeaderList, ResponseDetails } from "@/components/deliveries/attempts";
import { adviceFor } from "@/components/deliveries/labels";
import { useKnownTypes } from "@/components/event-types/use-known-types";
import { usePayload } from "@/components/events/use-payload";
import { usePins, useVersions } from "@/components/event-types/use-versions";
import { VersionOptions } from "@/components/event-types/versions";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { formatDuration } from "@/components/patterns/format";
import { indentJson } from "@/components/patterns/indent-json";
import { AutocompleteInput } from "@/components/patterns/autocomplete-input";
import { useApi } from "@/components/auth/session";
import { Button, linkClass } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { CodeTextarea, Select } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { reword } from "@/components/ui/error-text";
import type { AttemptResponse } from "@/lib/contract/schemas/delivery";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { isTransformationError } from "@/lib/contract/transformation";
import { parseField } from "./parse-field";

export function TestDialog({
  endpoint: { id, config },
  onClose,
}: {
  endpoint: EndpointResponse;
  onClose(): void;
}) {
  const api = useApi();
  const types = useKnownTypes().data ?? [];
  const [type, setType] = useState("");
  const [typedData, setTypedData] = useState<string>();
  const [attempt, setAttempt] = useState<AttemptResponse>();
  const known = types.find(({ name }) => name === type.trim());
  const [chosenVersion, setChosenVersion] = useState<string>();
  const versions = useVersions(known).data ?? [];
  const named = (name: string | undefined) => versions.find(({ version }) => version === name);
  const pinned = usePins(id).data?.get(type.trim());
  const { version, example } = named(chosenVersion) ?? named(pinned) ?? versions[0] ?? {};
  const data = typedData ?? indentJson((example ?? known?.example)?.text ?? "") ?? "";
  // Never prefilled, because a receiver might act on the real ids in a real payload.
  const latest = usePayload(known?.last_event_id).data;

  async function send() {
    setAttempt(undefined);
    const request = { id, type: type.trim() || undefined, data: parseField("data", typedData ?? "") };
    setAttempt(await api.endpoints.test({ ...request, version }));
  }

  const copyLatest = latest && (
    <button type="button" className={linkClass} onClick={() => setTypedData(indentJson(latest.text))}>
      Use data from the latest event of this type
    </button>
  );
  return (
    <Dialog
      wide
      title="Send a test event"
      description={`The event is signed${config.format === "raw" || config.transformation ? "" : ', marked "test": true,'} and sent once. Test events are not logged.`}
      onClose={onClose}
    >
      <Form onSubmit={send}>
        <Field name="type" label="Event type" optional>
          <AutocompleteInput
            placeholder="webhook.test"
            suggestions={types.map(({ name }) => name)}
            value={type}
            onChange={({ target }) => setType(target.value)}
          />
        </Field>
        {version && (
          <Field name="version" label="Version">
            <Select value={version} onChange={({ target }) => setChosenVersion(target.value)}>
              <VersionOptions versions={versions} />
            </Select>
          </Field>
        )}
        <Field name="data" label="Data" optional hint={copyLatest}>
          <CodeTextarea
            placeholder="Any JSON"
            value={data}
            onChange={({ target }) => setTypedData(target.value)}
          />
        </Field>
        <DialogActions>
          <Button onClick={onClose}>Done</Button>
          <SubmitButton>Send test</SubmitButton>
        </DialogActions>
      </Form>
      <div role="status" className="empty:hidden">
        {attempt && <TestResult attempt={attempt} />}
      </div>
      {attempt && !isTransformationError(attempt.error_type) && (
        <>
          {attempt.http_status !== null && <ResponseDetails attempt={attempt} />}
          <Disclosure summary="Request details">
            <HeaderList
              label="Request headers"
              firstLine={`POST ${attempt.url}`}
              headers={attempt.request_headers}
            />
          </Disclosure>
        </>
      )}
    </Dialog>
  );
}

const scrollIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "center" });

function TestResult({ attempt: { error, http_status, duration_ms } }: { attempt: AttemptResponse }) {
  return (
    <div ref={scrollIntoView}>
      {error ? (
        <Alert tone="danger" title={reword(error)}>
          {http_status !== 410 && adviceFor(http_status)}
        </Alert>
      ) : (
        <Alert
          tone="success"
          title={`The endpoint responded with HTTP ${http_status} in ${formatDuration(duration_ms)}.`}
        />
      )}
    </div>
  );
}
