import type { Format } from "@/lib/contract/schemas/format-config";
import { binaryHeadersOf, structuredBodyOf } from "./cloud-event";
import { dataOf, type Message } from "./message";

interface Shape {
  body(message: Message): Buffer;
  /** Beside, or in place of, those that every request has. */
  headers?(message: Message): Record<string, string>;
}

/** Each follows from the event alone, so the log stores only the format's name. */
export const FORMATS: Record<Format, Shape> = {
  envelope: { body: ({ body }) => body },
  raw: { body: dataOf },
  cloudevents: {
    body: structuredBodyOf,
    headers: () => ({ "content-type": "application/cloudevents+json" }),
  },
  "cloudevents-binary": { body: dataOf, headers: binaryHeadersOf },
};
