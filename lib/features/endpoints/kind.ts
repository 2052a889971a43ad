import { isDeepStrictEqual } from "node:util";
import { conflict, invalidField } from "@/lib/contract/errors";
import { PUSH_ONLY } from "@/lib/contract/push-only";
import type { EndpointPatch } from "@/lib/contract/schemas/endpoint";
import type { EndpointRecord } from "./store";
import type { EndpointSettings } from "./types";

/** Rejects settings that this kind of endpoint would ignore, and requires those that it needs. */
export function checkKind(current: EndpointSettings, next: EndpointSettings, patch: EndpointPatch): void {
  if (next.kind === "push") {
    if (next.url !== "" && (patch.url !== null || current.kind === "pull")) return;
    throw invalidField("url", 'A push endpoint needs a URL. Provide one, or use "kind": "pull".');
  }
  if (next.url !== current.url || !isDeepStrictEqual(next.credentials, current.credentials))
    throw invalidField("url", 'A pull endpoint has no URL. Omit url, or use "kind": "push".');
  if (next.verification && next.verification !== current.verification)
    throw invalidField("verify_url", "A pull endpoint has no URL to verify. Omit verify_url.");

  const [before, after] = [pushSettingsOf(current), pushSettingsOf(next)];
  const added = [...after].find(
    ([field, value]) => value !== undefined && !isDeepStrictEqual(value, before.get(field)),
  );
  if (added) {
    throw invalidField(
      added[0],
      'This setting applies to webhook requests, and Hookhaul sends none to a pull endpoint. Omit the setting, or use "kind": "push".',
    );
  }
}

function pushSettingsOf({ config, headers, security }: EndpointSettings): Map<string, unknown> {
  return new Map([
    ...Object.entries({ ...config, ...security })
      .filter(([key]) => PUSH_ONLY.includes(key))
      .map(([key, value]): [string, unknown] => [`config.${key}`, value]),
    ...Object.entries(headers).map(([name, value]): [string, unknown] => [`config.headers.${name}`, value]),
  ]);
}

/** For an action that makes a request. */
export function requirePushEndpoint(endpoint: EndpointRecord): EndpointRecord {
  if (endpoint.kind === "push") return endpoint;
  throw conflict(
    "A pull endpoint has no URL to send to. To test its receiver, publish an event or replay a delivery.",
  );
}
