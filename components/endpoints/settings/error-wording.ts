import { fieldErrorText } from "@/components/ui/error-text";
import type { FieldError } from "@/lib/contract/errors";
import type { Values } from "./values";

function batchingConflict(values: Values): string {
  if (values["config.transformation"].trim()) return "a transformation. Remove the transformation";
  return ["raw", "cloudevents-binary"].includes(values["config.format"])
    ? "this payload format. Select Envelope or “CloudEvents, structured” under Payload format"
    : "a legacy signature that includes the event's type or idempotency key. Change the legacy signature";
}

/** Rewords the errors in which the API names its own fields and values. */
export function describeSettingError(error: FieldError, values: Values): string | undefined {
  const { field, message } = error;
  if (message.startsWith("Someone else")) return undefined;
  if (values.kind === "pull" && /^config\.(headers|oauth2)/.test(field)) {
    return "A header that this endpoint sent as a webhook conflicts with the payload format or the legacy signature. Switch to Webhook and remove that custom header or OAuth2 first.";
  }
  const [, header] = /^config\.legacy_signature\.headers\.(.+)/.exec(field) ?? [];
  if (header) return `${header}: ${fieldErrorText(error)}`;
  switch (field) {
    case "config.batch":
      return `Batching does not work with ${batchingConflict(values)}, or send one event per request.`;
    case "config.compaction":
      return "Compaction needs ordering keys. Select “In order per ordering key” under Ordering, or deliver all events.";
    case "config.rate_limit.per_second":
      return values[field].trim() ? undefined : "Enter a rate limit, or clear the burst size.";
    case "config.transformation":
      return message.startsWith("This preset")
        ? "This template requires the Envelope format. Select it under Payload format."
        : undefined;
    case "config.tls.pin_sha256":
      return /^Give /.test(message) ? "Enter at most 10 pins, one per line." : undefined;
    default:
      return undefined;
  }
}
