import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { z } from "zod";
import { invalidField } from "@/lib/contract/errors";
import { RawJson } from "@/lib/contract/raw-json";
import { eventContent, eventKey } from "@/lib/contract/schemas/new-event";
import { tenantId, text } from "@/lib/contract/schemas/primitives";
import { validate } from "@/lib/contract/validate";

type Members = Map<string, RawJson>;

const { shape } = eventContent;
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

const isJson = (type: string | null | undefined) => !type || /^[^;]*[/+]json\s*(;|$)/i.test(type);
const asString = (value: string) => new RawJson(JSON.stringify(value));

export function fromStructured(event: RawJson) {
  if (event.kind !== "object") throw invalidField("", "A CloudEvent must be a JSON object.");
  return fieldsOf(event.children);
}

export type EventFields = ReturnType<typeof fieldsOf>;

/** A CloudEvent in binary mode, whose attributes came in headers. */
export function fromAttributes(
  given: [name: string, value: string][],
  type: string | undefined,
  body: string,
) {
  const members: Members = new Map(given.map(([name, value]) => [name, asString(value)]));
  if (type) members.set("datacontenttype", asString(type));
  members.set("data", dataFrom(body, type, "data"));
  return fieldsOf(members);
}

/** JSON keeps its bytes, and other text becomes a JSON string. */
function dataFrom(content: string, type: string | null | undefined, field: string): RawJson {
  if (content === "") return NULL;
  // curl's default, which every other route also takes as JSON.
  if (!isJson(type) && type !== "application/x-www-form-urlencoded") return asString(content);
  try {
    return RawJson.parse(content);
  } catch (error) {
    const hint = 'For plain text, set datacontenttype to "text/plain".';
    throw invalidField(
      field,
      `The data is not valid JSON: ${(error as Error).message}. ${hint}`,
      "invalid_json",
    );
  }
}

function fieldsOf(members: Members) {
  const known = attributesIn(members);
  const { id, source, datacontenttype: type, data_base64: encoded } = known;
  let data = members.get("data") ?? NULL;
  if (encoded != null) {
    const [field, bytes] = ["data_base64", Buffer.from(encoded, "base64")];
    if (data.text !== "null")
      throw invalidField(field, "The event has both data and data_base64. Send only one of the two.");
    if (!isUtf8(bytes))
      throw invalidField(
        field,
        "The decoded data is not UTF-8. Webhooks are JSON, so send JSON or text in UTF-8.",
      );
    data = dataFrom(bytes.toString(), type, field);
  }
  const isMetadata = (name: string) =>
    name === "datacontenttype"
      ? !isJson(type) && data.kind === "string"
      : name !== "data" && !Object.hasOwn(attributes.shape, name);
  const others = [...members].filter(([name, value]) => isMetadata(name) && value.text !== "null");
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

function attributesIn(members: Members) {
  const given = [...members].filter(([name]) => Object.hasOwn(attributes.shape, name));
  return validate(attributes, Object.fromEntries(given.map(([name, { text }]) => [name, JSON.parse(text)])));
}
