import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { HookhaulError, invalidField } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import { parseWithRawJson, RawJson } from "@/lib/contract/raw-json";
import { eventKey, newEvent } from "@/lib/contract/schemas/new-event";
import type { SourceMap } from "@/lib/contract/schemas/sources/map";
import { validate } from "@/lib/contract/validate";
import { fromAttributes, fromStructured } from "@/lib/features/events/cloud-events";
import type { SourceMessage } from "@/lib/features/sources/kind";
import { checkSize, draftEvent, type DraftEvent } from "@/lib/pipeline/publish/draft";
import { applyMap } from "./apply-map";

type Fields = Record<string, unknown>;

/** Kafka's binding of CloudEvents writes `ce_`, and others `ce-`. */
const ATTRIBUTE_HEADER = /^ce[_-]/;
const BYTE_ORDER_MARK = /^\ufeff/;

/** Turns a message into an event, or throws why it cannot be one. */
export function parseMessage(message: SourceMessage, kind: string, map: SourceMap | null): DraftEvent {
  const { body, headers, sizeBytes = body.length, orderingKey } = message;
  checkSize("body", sizeBytes, LIMITS.sourceMessageBytes);
  if (!isUtf8(body)) throw new HookhaulError("invalid_json", "The message is not UTF-8. Send JSON in UTF-8.");

  const { tenant, ...content } = validate(
    newEvent,
    fieldsOf(body.toString().replace(BYTE_ORDER_MARK, ""), headers, map),
  );
  if (!tenant)
    throw invalidField(
      "tenant",
      "The message names no tenant. Add the field, or set it in the source's map.",
    );
  content.idempotency_key ??= asKey(`${kind}:${message.id}`);
  if (orderingKey) content.ordering_key ??= asKey(orderingKey);
  return draftEvent(content, { tenant, traceparent: headers.traceparent, field: "" });
}

const asKey = (text: string) => (eventKey.safeParse(text).success ? text : hash("sha256", text));

function fieldsOf(text: string, headers: Record<string, string>, map: SourceMap | null): Fields {
  if (!map) return eventIn(text, headers);
  let parsed: RawJson | undefined;
  const body = () => (parsed ??= parseJson(() => RawJson.parse(text)));
  if (!map.type && !map.data) return { ...eventIn(text, headers), ...applyMap(map, headers, body) };
  const fields = applyMap({ tenant: { path: "tenant" }, type: { path: "type" }, ...map }, headers, body);
  return { ...fields, data: fields.data ?? body() };
}

/** The fields of a CloudEvent, or of the body of POST /v1/events. */
function eventIn(text: string, headers: Record<string, string>): Fields {
  if ("ce_specversion" in headers || "ce-specversion" in headers) {
    const attributes = Object.entries(headers)
      .filter(([name]) => ATTRIBUTE_HEADER.test(name))
      .map(([name, value]): [string, string] => [name.replace(ATTRIBUTE_HEADER, ""), value]);
    return fromAttributes(attributes, headers["content-type"], text);
  }
  const event = parseJson(() => parseWithRawJson(text, ["data", "metadata"]));
  if (typeof event !== "object" || event === null || Array.isArray(event))
    throw invalidField("", "The message must be a JSON object. For another shape, give the source a map.");
  return "specversion" in event ? fromStructured(new RawJson(text.trim())) : (event as Fields);
}

function parseJson<Value>(parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    throw new HookhaulError("invalid_json", `The message is not valid JSON: ${(error as Error).message}.`);
  }
}
