import { PUSH_ONLY } from "@/lib/contract/push-only";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { configPatch, configValues } from "./config-values";
import { securityPatch, securityValues } from "./security-values";
import { fullUrl, urlValues } from "./url-values";

const VERIFICATIONS = { false: false, true: true, post: "post", handshake: "handshake" } as const;

/** An endpoint's settings as the values of its form. */
export function valuesOf(defaults: DeliveryConfig, endpoint?: EndpointResponse) {
  return {
    kind: endpoint?.kind ?? "push",
    ...urlValues(endpoint),
    description: endpoint?.description ?? "",
    verify_url: String(endpoint?.verify_url ?? false),
    ...configValues(endpoint?.config ?? defaults, defaults),
    ...securityValues(endpoint),
  };
}

export type Values = ReturnType<typeof valuesOf>;

const isPushOnly = (name: string) =>
  /^(url|verify_url|oauth2)/.test(name) || PUSH_ONLY.includes(name.split(".")[1] ?? "");

const SELECTORS: [RegExp, keyof Values][] = [
  [/^url_(user|secret)$/, "url_credentials"],
  [/^config\.oauth2\./, "oauth2"],
  [/^config\.batch\./, "config.batch"],
  [/^config\.circuit_breaker\.(?!state)/, "config.circuit_breaker.state"],
  [/^config\.legacy_signature\.(?!style)/, "config.legacy_signature.style"],
  [/^config\.retry_policy\.(?!timing|on_client_error)/, "config.retry_policy.timing"],
];

/** The choice that decides whether a field is shown. */
export const selectorOf = (name: keyof Values): keyof Values | undefined =>
  SELECTORS.find(([pattern]) => pattern.test(name))?.[1] ?? (isPushOnly(name) ? "kind" : undefined);

/** Leaves out the edits to controls that are hidden for a pull endpoint. */
export function patchOf(edits: Partial<Values>, saved: Values, defaults: DeliveryConfig) {
  const isPull = (edits.kind ?? saved.kind) === "pull";
  const changes: Partial<Values> = Object.fromEntries(
    Object.entries(edits).filter(([name]) => !isPull || !isPushOnly(name)),
  );
  const values = { ...saved, ...changes };
  const needsUrl =
    !isPull && (saved.url === "" || Object.keys(changes).some((name) => name.startsWith("url")));
  return {
    kind: changes.kind,
    url: needsUrl ? fullUrl(values, saved) : undefined,
    description: changes.description,
    verify_url: changes.verify_url
      ? VERIFICATIONS[changes.verify_url as keyof typeof VERIFICATIONS]
      : undefined,
    config: { ...configPatch(values, saved, defaults), ...securityPatch(values, saved) },
  };
}
