import { z } from "zod";
import { legacySignature, legacySignaturePatch } from "./legacy-signature";
import { transformation, transformationPatch } from "./transformation";

export const format = z
  .enum(["envelope", "raw", "cloudevents", "cloudevents-binary"])
  .describe("`raw` sends the event's `data` alone. The last two are CloudEvents 1.0, structured and binary.");

export type Format = z.output<typeof format>;

const svixHeaders = z.boolean().describe("Also send `svix-id`, `svix-timestamp` and `svix-signature`.");

/** The keys of an endpoint's `config` that shape and sign its requests. */
export const formatConfig = {
  format,
  svix_headers: svixHeaders,
  legacy_signature: legacySignature,
  transformation,
};

export const formatConfigPatch = {
  format: format.nullish(),
  svix_headers: svixHeaders.nullish(),
  legacy_signature: legacySignaturePatch.nullish(),
  transformation: transformationPatch.nullish(),
};

export const DEFAULT_FORMAT_CONFIG = {
  format: "envelope",
  svix_headers: false,
  legacy_signature: null,
  transformation: null,
} as const;
