import { invalidField } from "@/lib/contract/errors";
import type { ConfigPatch } from "@/lib/contract/schemas/endpoint";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import {
  LEGACY_PRESETS,
  type LegacyPreset,
  type LegacySignature,
} from "@/lib/contract/schemas/legacy-signature";

const INITIAL_TEMPLATE = {
  ...LEGACY_PRESETS.stripe,
  headers: { "X-Signature": "t={timestamp},v1={signature}" },
};

function templateValues({ signed, algorithm, encoding, headers }: LegacySignature) {
  return {
    // A one-line control would drop a line break.
    "config.legacy_signature.signed": JSON.stringify(signed).slice(1, -1),
    "config.legacy_signature.algorithm": String(algorithm),
    "config.legacy_signature.encoding": String(encoding),
    "config.legacy_signature.headers": Object.entries(headers)
      .map(([name, value]) => `${name}: ${value}`)
      .sort()
      .join("\n"),
  };
}

function styleOf(template: LegacySignature): string {
  const text = JSON.stringify(templateValues(template));
  const presets = Object.entries(LEGACY_PRESETS);
  return presets.find(([, preset]) => JSON.stringify(templateValues(preset)) === text)?.[0] ?? "template";
}

export function formatValues({ format, svix_headers, legacy_signature, transformation }: DeliveryConfig) {
  return {
    "config.format": String(format),
    "config.transformation": (transformation || "").trim(),
    "config.svix_headers": svix_headers ? "on" : "off",
    "config.legacy_signature.style": legacy_signature ? styleOf(legacy_signature) : "none",
    ...templateValues(legacy_signature || INITIAL_TEMPLATE),
  };
}

type Values = ReturnType<typeof formatValues>;

/** Whether the control is part of the custom template, while another style is selected. */
export const isHiddenTemplatePart = (name: string, values: Values) =>
  /^config\.legacy_signature\.(?!style)/.test(name) && values["config.legacy_signature.style"] !== "template";

function parseHeaders(values: Values): [string, string][] {
  const name = "config.legacy_signature.headers";
  const lines = values[name].split("\n").filter((line) => line.trim());
  return lines.map((line) => {
    const colon = line.indexOf(":");
    if (colon < 0) throw invalidField(name, "Enter one header per line, as Name: value.");
    return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
  });
}

function parseSignedContent(values: Values): string {
  const name = "config.legacy_signature.signed";
  try {
    return JSON.parse(`"${values[name]}"`) as string;
  } catch {
    throw invalidField(name, 'Write a line break as \\n, a quotation mark as \\" and a backslash as \\\\.');
  }
}

function parseLegacySignature(
  values: Values,
  _: DeliveryConfig,
  saved: Values,
): ConfigPatch["legacy_signature"] {
  const style = values["config.legacy_signature.style"];
  if (style !== "template") return style !== "none" && (style as LegacyPreset);
  const removed = parseHeaders(saved).map(([name]) => [name, null]);
  return {
    signed: parseSignedContent(values),
    algorithm: values["config.legacy_signature.algorithm"] as LegacySignature["algorithm"],
    encoding: values["config.legacy_signature.encoding"] as LegacySignature["encoding"],
    headers: Object.fromEntries([...removed, ...parseHeaders(values)]),
  };
}

export const FORMAT_READERS = {
  format: (values: Values) => values["config.format"] as DeliveryConfig["format"],
  svix_headers: (values: Values) => values["config.svix_headers"] === "on",
  legacy_signature: parseLegacySignature,
  transformation: (values: Values) => values["config.transformation"].trim() || (false as const),
};
