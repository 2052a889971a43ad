import type { Format } from "@/lib/contract/schemas/format-config";
import { binaryHeadersOf, structuredBodyOf } from "./cloud-event";
import { dataOf, type Message } from "./message";

interface Serializer {
  body(message: Message): Buffer;
  /** Added to the standard headers, overriding them. */
  headers?(message: Message): Record<string, string>;
}

/** A body can be rebuilt from the event alone, so the log stores only the format's name. */
export const FORMATS: Record<Format, Serializer> = {
  envelope: { body: ({ body }) => body },
  raw: { body: dataOf },
  cloudevents: {
    body: structuredBodyOf,
    headers: () => ({ "content-type": "application/cloudevents+json" }),
  },
  "cloudevents-binary": { body: dataOf, headers: binaryHeadersOf },
};
