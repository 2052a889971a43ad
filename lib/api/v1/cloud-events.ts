import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import { invalidField, invalidFields, type HookhaulError } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import { RawJson } from "@/lib/contract/raw-json";
import { eventContent, eventKey } from "@/lib/contract/schemas/new-event";
import { tenantId, text } from "@/lib/contract/schemas/primitives";
import { validate } from "@/lib/contract/validate";
import { invalidJsonError } from "./input";

type Members = Map<string, RawJson>;

const { shape } = eventContent;
const QUOTED_STRING = /^"((?:[^"\\]|\\.)*)"$/;
const NULL = new RawJson("null");

/** Every other attribute goes into `metadata`. */
const attributes = z.object({
  specversion: z.literal("1.0"),
  id: text(1024).min(1),
  source: text(255).min(1),
  type: shape.type,
  time: shape.timestamp,
  datacontenttype: z.string().nullish(),
  tenant: tenantId.nullish(),
  partitionkey: shape.ordering_key,
  eventversion: shape.version,
  data_base64: z.base64().nullish(),
});

export const CLOUD_EVENTS_TYPE = /^application\/cloudevents(-batch)?/i;

export const carriesCloudEvents = (headers: IncomingHttpHeaders): boolean =>
  headers["ce-specversion"] !== undefined || CLOUD_EVENTS_TYPE.test(headers["content-type"] ?? "");

const isJson = (type: string | null | undefined) => !type || /^[^;]*[/+]json\s*(;|$)/i.test(type);
const asString = (value: string) => new RawJson(JSON.stringify(value));

export function parseBody(body: string): RawJson {
  try {
    return RawJson.parse(body);
  } catch (error) {
    throw invalidJsonError(error);
  }
}

/** The fields of a publish, from a CloudEvent in JSON. `at` goes before an attribute's name in an error. */
export function fromStructured(event: RawJson, at = "") {
  if (event.kind !== "object") throw invalidField(at.slice(0, -1), "Give a CloudEvent, which is an object.");
  return fieldsOf(event.children, at);
}

type EventFields = ReturnType<typeof fieldsOf>;

export function fromBatch(batch: RawJson, withTenant: (event: EventFields) => EventFields) {
  if (batch.kind !== "array") throw invalidField("events", "Give an array of CloudEvents.");
  if (batch.hasMoreChildrenThan(LIMITS.batchEvents)) {
    throw invalidField("events", `Give at most ${LIMITS.batchEvents} events, and the rest in another batch.`);
  }
  return [...batch.children].map(([index, event]) => withTenant(fromStructured(event, `events.${index}.`)));
}

export function fromBinary(headers: IncomingHttpHeaders, body: string) {
  const members: Members = new Map();
  for (const [name, value] of Object.entries(headers)) {
    if (name.startsWith("ce-")) members.set(name.slice(3), asString(decodeHeader(name, String(value))));
  }
  const type = headers["content-type"];
  if (type) members.set("datacontenttype", asString(type));
  members.set("data", dataFrom(body, type, "data"));
  return fieldsOf(members, "");
}

/** Undoes HTTP's quoting, and then one round of percent-encoding. */
function decodeHeader(name: string, written: string): string {
  const value = QUOTED_STRING.exec(written)?.[1]!.replace(/\\(.)/g, "$1") ?? written;
  // The standard has senders encode a %, but some libraries encode nothing.
  if (/%(?![\da-f]{2})/i.test(value)) return value;
  try {
    return decodeURIComponent(value);
  } catch {
    throw invalidField(name, "The header's percent-encoded bytes are not UTF-8. Write a literal % as %25.");
  }
}

/** JSON keeps its bytes, and other text becomes a JSON string. */
function dataFrom(content: string, type: string | null | undefined, field: string): RawJson {
  if (content === "") return NULL;
  // curl's default, which every other route also takes as JSON.
  if (!isJson(type) && type !== "application/x-www-form-urlencoded") return asString(content);
  try {
    return RawJson.parse(content);
  } catch (error) {
    const remedy = 'For plain text, set datacontenttype to "text/plain".';
    throw invalidField(
      field,
      `This is not valid JSON: ${(error as Error).message}. ${remedy}`,
      "invalid_json",
    );
  }
}

function fieldsOf(members: Members, at: string) {
  const known = attributesIn(members, at);
  const { id, source, datacontenttype: type, data_base64: encoded } = known;
  let data = members.get("data") ?? NULL;
  if (encoded != null) {
    const [field, bytes] = [`${at}data_base64`, Buffer.from(encoded, "base64")];
    if (data.text !== "null") throw invalidField(field, "Give either this or data.");
    if (!isUtf8(bytes)) throw invalidField(field, "Webhooks are JSON, so give JSON or text in UTF-8.");
    data = dataFrom(bytes.toString(), type, field);
  }
  const isKept = (name: string) =>
    name === "datacontenttype"
      ? !isJson(type) && data.kind === "string"
      : name !== "data" && !Object.hasOwn(attributes.shape, name);
  const others = [...members].filter(([name, value]) => isKept(name) && value.text !== "null");
  // An id is unique only within its source.
  const key = `${source} ${id}`;
  return {
    tenant: known.tenant ?? undefined,
    type: known.type,
    data,
    source,
    timestamp: known.time,
    version: known.eventversion,
    ordering_key: known.partitionkey,
    idempotency_key: key.length <= eventKey.maxLength! ? key : hash("sha256", key),
    metadata:
      others.length > 0
        ? new RawJson(`{${others.map(([name, value]) => `${JSON.stringify(name)}:${value.text}`).join()}}`)
        : undefined,
  };
}

function attributesIn(members: Members, at: string) {
  const given = [...members].filter(([name]) => Object.hasOwn(attributes.shape, name));
  try {
    return validate(
      attributes,
      Object.fromEntries(given.map(([name, { text }]) => [name, JSON.parse(text)])),
    );
  } catch (error) {
    throw invalidFields(
      (error as HookhaulError).errors!.map((each) => ({ ...each, field: at + each.field })),
    );
  }
}
