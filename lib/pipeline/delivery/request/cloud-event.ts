import { dataOf, envelopeFieldsOf, type Message } from "./message";
import { percentEncode } from "./percent-encode";

type Attributes = Record<string, string | number | boolean>;

const UNSAFE_IN_HEADER = /[^!#$&-~]+/g;
const UNSAFE_IN_URI = /[^\w.~:/?#@!$&'()*+,;=%-]+|%(?![\da-f]{2})/gi;
const ABSOLUTE_URI = /^[a-z][a-z\d+.-]*:[^?#]/i;
const CONTROL_CHARACTERS = /\p{Cc}+/gu;
const EXTENSION_NAME = /^(?!data$|datacontentencoding$|schemaurl$)[a-z0-9]{1,20}$/;
/** Sequences are compared as text. */
const SEQUENCE_DIGITS = 16;

function uriReferenceOf(source: string): string {
  const encoded = percentEncode(source, UNSAFE_IN_URI);
  const isAmbiguous = /#.*#|^(?![a-z][a-z\d+.-]*:)[^/?#]*:|\/\/[^/?#]*(:[^/?#]*[^\d/?#]|@[^/?#]*@)/i.test(
    encoded,
  );
  return isAmbiguous ? encodeURIComponent(source) : encoded;
}

/** An attribute is text, a boolean or a 32-bit integer. */
function isValidExtension([name, value]: [string, unknown]): boolean {
  if (!EXTENSION_NAME.test(name)) return false;
  if (name === "dataschema")
    return typeof value === "string" && ABSOLUTE_URI.test(value) && uriReferenceOf(value) === value;
  if (name === "subject") return typeof value === "string" && value !== "";
  return typeof value === "number" ? value === (value | 0) : ["string", "boolean"].includes(typeof value);
}

function attributesOf(message: Message): Attributes {
  const fields = envelopeFieldsOf(message);
  const standard = Object.entries({
    specversion: "1.0",
    id: fields.id,
    source: uriReferenceOf(fields.source || "/hookhaul"),
    type: fields.type,
    time: fields.timestamp,
    datacontenttype: "application/json",
    eventversion: fields.version,
    idempotencykey: fields.idempotency_key,
    partitionkey: fields.ordering_key,
    sequence: fields.sequence?.toString().padStart(SEQUENCE_DIGITS, "0"),
    test: fields.test,
  }).filter(([, value]) => value !== undefined);
  const extensions = Object.entries(fields.metadata ?? {})
    .filter(isValidExtension)
    .filter(([name]) => !standard.some(([taken]) => taken === name));
  return Object.fromEntries(
    [...standard, ...extensions].map(([name, value]) => [
      name,
      typeof value === "string" ? percentEncode(value.toWellFormed(), CONTROL_CHARACTERS) : value,
    ]),
  ) as Attributes;
}

export function structuredBodyOf(message: Message): Buffer {
  const head = `${JSON.stringify(attributesOf(message)).slice(0, -1)},"data":`;
  return Buffer.concat([Buffer.from(head), dataOf(message), Buffer.from("}")]);
}

/** `datacontenttype` is sent as the request's own content type. */
export function binaryHeadersOf(message: Message): Record<string, string> {
  return Object.fromEntries(
    Object.entries(attributesOf(message))
      .filter(([name]) => name !== "datacontenttype")
      .map(([name, value]) => [`ce-${name}`, percentEncode(String(value), UNSAFE_IN_HEADER)]),
  );
}
