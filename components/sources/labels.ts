import type { RejectionReason } from "@/lib/contract/schemas/sources/rejected-message";
import type { Source, SourceKindName } from "@/lib/contract/schemas/sources/source";

export const SOURCES_PAGE = { title: "Sources", href: "/admin/sources" };

export const pathOf = ({ name }: Pick<Source, "name">) => `${SOURCES_PAGE.href}/${name}`;

export const KIND_LABELS: Record<SourceKindName, string> = {
  postgres: "Postgres outbox",
  kafka: "Kafka",
  sqs: "Amazon SQS",
};

export const REASON_LABELS: Record<RejectionReason, string> = {
  invalid_json: "Not JSON",
  too_large: "Too large",
  invalid_event: "Invalid event",
  unknown_tenant: "Unknown tenant",
  failed_schema: "Schema mismatch",
  idempotency_conflict: "Idempotency conflict",
};

function locationOf({ kind, url, table, topics, brokers, queue_url }: Source) {
  if (kind === "sqs") return queue_url;
  if (kind === "kafka") return `${topics!.join(", ")} at ${brokers!.join(", ")}`;
  const { host, pathname } = new URL(url!);
  return `${table} at ${host}${pathname}`;
}

export const describeSource = (source: Source) => `${KIND_LABELS[source.kind]} · ${locationOf(source)}`;
