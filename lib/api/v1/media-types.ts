import type { IncomingHttpHeaders } from "node:http";
import type { HonoRequest } from "hono";
import { z } from "zod";
import { invalidField } from "@/lib/contract/errors";
import type { Operation } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { RawJson } from "@/lib/contract/raw-json";
import { flag, tenantId } from "@/lib/contract/schemas/primitives";
import { validate } from "@/lib/contract/validate";
import { fromStructured } from "@/lib/features/events/cloud-events";
import { carriesCloudEvents, CLOUD_EVENTS_TYPE, fromBatch, fromBinary, parseBody } from "./cloud-events";
import { queryOf } from "./input";

/** Returns the operation's input, or undefined if the body is the usual JSON. */
type Reader = (request: HonoRequest, headers: IncomingHttpHeaders, body: string) => object | undefined;

const { publish, publishBatch } = operations.events;
const tenantQuery = z.strictObject({ tenant: tenantId.optional(), access_token: z.string().optional() });
const importQuery = z.strictObject({ version: z.string().optional(), dry_run: flag.optional() });

/** Takes the tenant from the query if the event names none. */
function forTenantOf(request: HonoRequest) {
  const { tenant } = validate(tenantQuery, queryOf(request));
  return <Event extends { tenant?: string | undefined }>(event: Event): Event => {
    if (!tenant || (event.tenant ?? tenant) === tenant) return { ...event, tenant: event.tenant ?? tenant };
    throw invalidField(
      "tenant",
      "The event and the query name different tenants. Set the tenant in only one of them.",
    );
  };
}

const cloudEvent: Reader = (request, headers, body) => {
  if (!carriesCloudEvents(headers)) return undefined;
  const structured = CLOUD_EVENTS_TYPE.exec(headers["content-type"] ?? "");
  if (structured?.[1]) throw invalidField("", `Send a batch of CloudEvents to ${publishBatch.path}.`);
  const event = forTenantOf(request)(
    structured ? fromStructured(parseBody(body)) : fromBinary(headers, body),
  );
  return validate(publish.body, {
    ...event,
    idempotency_key: headers["idempotency-key"] ?? event.idempotency_key,
  });
};

const cloudEvents: Reader = (request, headers, body) => {
  if (!CLOUD_EVENTS_TYPE.test(headers["content-type"] ?? "")) return undefined;
  const events = fromBatch(parseBody(body), forTenantOf(request));
  // The JSON batch format allows an empty batch.
  return events.length === 0 ? { events } : validate(publishBatch.body, { events });
};

const openApiFile: Reader = (request, headers, body) => {
  if (!/yaml|openapi/i.test(headers["content-type"] ?? "")) return undefined;
  const document = new RawJson(JSON.stringify(body));
  return validate(operations.eventTypes.import.body, {
    ...validate(importQuery, queryOf(request)),
    document,
  });
};

/** The routes that also accept a body in a third-party format. */
export const MEDIA_TYPE_READERS = new Map<Operation, Reader>([
  [publish, cloudEvent],
  [publishBatch, cloudEvents],
  [operations.eventTypes.import, openApiFile],
]);
