import { usePayload, type EventPart } from "./use-payload";
import { Copyable, DescriptionList } from "@/components/patterns/description-list";
import { formatBytes } from "@/components/patterns/format";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { Loaded } from "@/components/patterns/loaded";
import { Time } from "@/components/patterns/time";
import { useApiQuery, useMe } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { Alert } from "@/components/ui/alert";
import { Sheet, type RowSheetProps } from "@/components/ui/sheet";
import { Routing } from "./routing";

export function EventSheet({ id, ...sheet }: RowSheetProps & { id: string }) {
  const query = useApiQuery(["events", id], (api) => api.events.get({ id }));
  const inPortal = useMe().tenant !== null;
  return (
    <Sheet {...sheet} title={query.data?.type ?? "Event"} subtitle={<Copyable text={id} name="event ID" />}>
      <Loaded key={id} query={query} skeleton="h-96">
        {(event) => (
          <>
            <DescriptionList
              items={{
                Tenant: !inPortal && event.tenant,
                Published: <Time value={event.created_at} />,
                Occurred: event.timestamp !== event.created_at && <Time value={event.timestamp} />,
                "Scheduled for": event.deliver_at && <Time value={event.deliver_at} />,
                "Idempotency key": event.idempotency_key && (
                  <Copyable text={event.idempotency_key} name="idempotency key" />
                ),
                "Ordering key": event.ordering_key && (
                  <Copyable text={event.ordering_key} name="ordering key" />
                ),
                Sequence: event.sequence,
                Tags: event.tags.length > 0 && (
                  <span className="flex flex-wrap gap-1 overflow-hidden">
                    <Tags tags={event.tags} />
                  </span>
                ),
                Source: event.source,
                Version: event.version,
                Size: formatBytes(event.size_bytes),
              }}
            />
            {event.payload_erased ? (
              <Alert tone="neutral">The payload was erased.</Alert>
            ) : (
              <EventJson id={id} part="payload" label="Payload" />
            )}
            {event.metadata !== null && <EventJson id={id} part="metadata" label="Metadata" />}
            {inPortal && <Routing eventId={id} />}
          </>
        )}
      </Loaded>
    </Sheet>
  );
}

export const Tags = ({ tags }: { tags: string[] }) =>
  tags.map((tag, index) => <Badge key={index}>{tag}</Badge>);

function EventJson({ id, part, label }: { id: string; part: EventPart; label: string }) {
  return (
    <Loaded query={usePayload(id, part)}>{({ text }) => <JsonViewer label={label} text={text} />}</Loaded>
  );
}
