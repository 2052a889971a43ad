import { z } from "zod";
import { headerName } from "./custom-headers";

/** Splitting a template on this pattern alternates literal text and placeholder names. */
export const PLACEHOLDER = /\{(\w+)\}/;

const EVENT_FIELDS = ["id", "timestamp", "type", "idempotency_key"];
const MAX_HEADERS = 8;

const namesIn = (template: string) => template.split(PLACEHOLDER).filter((_, index) => index % 2 === 1);

const templateOf = (names: string[]) =>
  z
    .string()
    .max(256, { abort: true })
    .refine((template) => namesIn(template).every((name) => names.includes(name)), {
      error: `Use only these placeholders: ${names.map((name) => `{${name}}`).join(", ")}.`,
      abort: true,
    });

const signed = templateOf([...EVENT_FIELDS, "body"])
  .regex(/^[\t\n\r -~]*$/, "Use ASCII text around the placeholders.")
  .refine(
    (template) => namesIn(template).filter((name) => name === "body").length === 1,
    "Include {body} exactly once, or the signature would be valid for any body.",
  )
  .meta({ description: "The text that is signed.", example: "{timestamp}.{body}" });

const headerValue = templateOf([...EVENT_FIELDS, "signature"])
  .regex(/^[ -~]*$/, "Use printable ASCII on one line.")
  .trim()
  .meta({ example: "t={timestamp},v1={signature}" });

const algorithm = z.enum(["sha256", "sha1", "sha512"]);
const encoding = z.enum(["hex", "base64"]);

const template = z.strictObject({
  signed,
  algorithm: algorithm.default("sha256").describe("The HMAC's hash."),
  encoding,
  headers: z
    .record(headerName, headerValue)
    .refine((headers) => Object.keys(headers).length <= MAX_HEADERS, `Give at most ${MAX_HEADERS} headers.`)
    .refine(
      (headers) => Object.values(headers).flatMap(namesIn).includes("signature"),
      "Put {signature} in one of the headers.",
    ),
});

export type LegacySignature = z.output<typeof template>;

export const LEGACY_PRESETS = {
  stripe: {
    signed: "{timestamp}.{body}",
    algorithm: "sha256",
    encoding: "hex",
    headers: { "Stripe-Signature": "t={timestamp},v1={signature}" },
  },
  github: {
    signed: "{body}",
    algorithm: "sha256",
    encoding: "hex",
    headers: {
      "X-Hub-Signature-256": "sha256={signature}",
      "X-GitHub-Event": "{type}",
      "X-GitHub-Delivery": "{id}",
    },
  },
} satisfies Record<string, LegacySignature>;

export type LegacyPreset = keyof typeof LEGACY_PRESETS;

const preset = z.enum(Object.keys(LEGACY_PRESETS) as LegacyPreset[]);

const CHOICES = { error: 'Give "stripe", "github", {signed, encoding, headers}, or false for none.' };

export const legacySignature = z
  .preprocess(
    (value) => (preset.safeParse(value).success ? LEGACY_PRESETS[value as LegacyPreset] : value),
    z.union([template, z.literal(false)], CHOICES).nullable(),
  )
  .describe("A legacy signature, sent in addition to the standard signature.");

/** Validated in full after it is merged with the stored value. */
export const legacySignaturePatch = z
  .union(
    [
      preset,
      z.strictObject({
        signed: z.string().nullish(),
        algorithm: algorithm.nullish(),
        encoding: encoding.nullish(),
        headers: z.record(z.string(), z.string().nullable()).optional(),
      }),
      z.literal(false),
    ],
    CHOICES,
  )
  .meta({ description: "A legacy signature: a preset's name, or a template.", example: "stripe" });
