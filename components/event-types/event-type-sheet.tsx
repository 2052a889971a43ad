import { Plus } from "lucide-react";
import Link from "next/link";
import { DescriptionList } from "@/components/patterns/description-list";
import { withoutScheme } from "@/components/patterns/format";
import { JsonViewer } from "@/components/patterns/json-viewer";
import { Loaded } from "@/components/patterns/loaded";
import { Time } from "@/components/patterns/time";
import { useCan } from "@/components/auth/session";
import { buttonClass, linkClass } from "@/components/ui/button";
import { Alert } from "@/components/ui/alert";
import { Sheet, type RowSheetProps } from "@/components/ui/sheet";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { matchesType } from "@/lib/contract/type-pattern";
import type { KnownType } from "./use-known-types";
import { usePayload } from "@/components/events/use-payload";
import { useVersions } from "./use-versions";
import { Versions } from "./versions";

export interface TypeRow extends KnownType {
  id: string;
  /** Undefined while the endpoints load. */
  subscribers: EndpointResponse[] | undefined;
}

export function EventTypeSheet({ type, ...sheet }: RowSheetProps & { type: TypeRow }) {
  const { name, description, example, last_event_id, last_published_at, subscribers } = type;
  const versions = useVersions(type);
  const hasVersionExample = versions.isLoading || versions.data?.some((version) => version.example);
  const latest = usePayload(example || hasVersionExample ? undefined : last_event_id);
  const actions = (
    <>
      <Link href={`/portal/deliveries?event_type=${name}`} className={buttonClass("secondary")}>
        View deliveries
      </Link>
      {useCan("manage_endpoints") && (
        <Link href={`/portal/endpoints/new?event_type=${name}`} className={buttonClass("primary")}>
          <Plus />
          Add endpoint
        </Link>
      )}
    </>
  );
  return (
    <Sheet title={name} actions={actions} {...sheet}>
      {type.deprecated && (
        <Alert tone="warning" title="This event type is deprecated">
          Events of this type are still delivered, but avoid them in new integrations.
        </Alert>
      )}
      {description && <p className="wrap-anywhere whitespace-pre-line">{description}</p>}
      <DescriptionList
        items={{
          "Last event": last_published_at ? (
            <Link href={`/portal/events?open=${last_event_id}`} className={linkClass}>
              <Time value={last_published_at} />
            </Link>
          ) : (
            "None recently"
          ),
          Subscribers:
            subscribers &&
            (subscribers.length > 0 ? <Subscribers name={name} endpoints={subscribers} /> : "None"),
        }}
      />
      {example && !hasVersionExample && <JsonViewer label="Example data" text={example.text} />}
      <Versions key={name} type={type} />
      {!example && !hasVersionExample && last_event_id && (
        <Loaded query={latest}>{({ text }) => <JsonViewer label="Latest event data" text={text} />}</Loaded>
      )}
    </Sheet>
  );
}

function Subscribers({ name, endpoints }: { name: string; endpoints: EndpointResponse[] }) {
  return (
    <ul className="space-y-1.5">
      {endpoints.map(({ id, url, event_types }) => (
        <li key={id}>
          <Link href={`/portal/endpoints/${id}`} className={linkClass}>
            {withoutScheme(url)}
          </Link>
          {!event_types.some((pattern) => matchesType(pattern, name)) && (
            <span className="text-muted"> with a filter</span>
          )}
        </li>
      ))}
    </ul>
  );
}
