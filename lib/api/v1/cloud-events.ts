import type { IncomingHttpHeaders } from "node:http";
import { HookhaulError, invalidField, invalidFields } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import { RawJson } from "@/lib/contract/raw-json";
import { ValidationError } from "@/lib/contract/validate";
import { fromAttributes, fromStructured, type EventFields } from "@/lib/features/events/cloud-events";
import { invalidJsonError } from "./input";

const QUOTED_STRING = /^"((?:[^"\\]|\\.)*)"$/;

export const CLOUD_EVENTS_TYPE = /^application\/cloudevents(-batch)?/i;

export const carriesCloudEvents = (headers: IncomingHttpHeaders): boolean =>
  headers["ce-specversion"] !== undefined || CLOUD_EVENTS_TYPE.test(headers["content-type"] ?? "");

export function parseBody(body: string): RawJson {
  try {
    return RawJson.parse(body);
  } catch (error) {
    throw invalidJsonError(error);
  }
}

export function fromBatch(batch: RawJson, withTenant: (event: EventFields) => EventFields) {
  if (batch.kind !== "array") throw invalidField("events", "A batch must be a JSON array of CloudEvents.");
  if (batch.hasMoreChildrenThan(LIMITS.batchEvents)) {
    throw invalidField(
      "events",
      `A batch can have at most ${LIMITS.batchEvents} events. Send the rest in another batch.`,
    );
  }
  const events = [...batch.children].map(([index, event]) => {
    try {
      return withTenant(fromStructured(event));
    } catch (error) {
      if (!(error instanceof HookhaulError && error.errors)) throw error;
      const pathOf = (field: string) => (field ? `events.${index}.${field}` : `events.${index}`);
      return invalidFields(
        error.errors.map((each) => ({ ...each, field: pathOf(each.field) })),
        error.code,
      );
    }
  });
  const firstError = events.find((event) => event instanceof HookhaulError);
  // The handler passes this error's value to `collectBatchErrors`, which checks the remaining events.
  if (firstError) throw new ValidationError(firstError.errors!, { events });
  return events;
}

export function fromBinary(headers: IncomingHttpHeaders, body: string) {
  const attributes = Object.entries(headers)
    .filter(([name]) => name.startsWith("ce-"))
    .map(([name, value]): [string, string] => [name.slice(3), decodeHeader(name, String(value))]);
  return fromAttributes(attributes, headers["content-type"], body);
}

/** Undoes HTTP's quoting, and then one round of percent-encoding. */
function decodeHeader(name: string, written: string): string {
  const value = QUOTED_STRING.exec(written)?.[1]!.replace(/\\(.)/g, "$1") ?? written;
  // The standard requires senders to encode a %, but some libraries encode nothing.
  if (/%(?![\da-f]{2})/i.test(value)) return value;
  try {
    return decodeURIComponent(value);
  } catch {
    throw invalidField(name, "The header's percent-encoded bytes are not UTF-8. Write a literal % as %25.");
  }
}
