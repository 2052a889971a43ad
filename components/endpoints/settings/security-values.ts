import { MASK } from "@/lib/contract/limits";
import type { ConfigPatch, EndpointResponse } from "@/lib/contract/schemas/endpoint";

/** Stored secrets are masked, as in the API. */
export function securityValues(endpoint?: EndpointResponse) {
  const { tls, oauth2 } = endpoint?.config ?? {};
  return {
    "config.tls.client_cert": tls?.client_cert ?? "",
    "config.tls.client_key": tls?.client_key ?? "",
    "config.tls.ca": tls?.ca ?? "",
    "config.tls.pin_sha256": [tls?.pin_sha256 ?? []].flat().join("\n"),
    oauth2: oauth2 ? "on" : "off",
    "config.oauth2.token_url": oauth2?.token_url ?? "",
    "config.oauth2.client_id": oauth2?.client_id ?? "",
    "config.oauth2.client_secret": oauth2?.client_secret ?? "",
    "config.oauth2.scope": oauth2?.scope ?? "",
    "config.oauth2.audience": oauth2?.audience ?? "",
    "config.oauth2.resource": oauth2?.resource ?? "",
    "config.oauth2.auth_method": String(oauth2?.auth_method ?? "client_secret_basic"),
  };
}

export type SecurityValues = ReturnType<typeof securityValues>;

/** Contains only the changed fields. A cleared control removes its setting. */
export function securityPatch(values: SecurityValues, saved: SecurityValues): ConfigPatch {
  const changesIn = (prefix: string): Record<string, string | null> =>
    Object.fromEntries(
      (Object.keys(saved) as (keyof SecurityValues)[])
        .filter((name) => name.startsWith(prefix) && values[name] !== saved[name])
        .map((name) => [name.slice(prefix.length), values[name].trim() || null]),
    );
  const { pin_sha256: pins, ...pems } = changesIn("config.tls.");
  const tls = {
    ...pems,
    ...(pems.client_cert === null && values["config.tls.client_key"] === MASK && { client_key: null }),
    ...(pins !== undefined && { pin_sha256: pins?.split(/\s*[\n,]\s*/).filter(Boolean) ?? null }),
  };
  const oauth2 = values["oauth2"] === "on" ? changesIn("config.oauth2.") : null;
  const isSwitched = values["oauth2"] !== saved["oauth2"];
  return {
    ...(Object.keys(tls).length > 0 && { tls }),
    ...((isSwitched || Object.keys(oauth2 ?? {}).length > 0) && { oauth2 }),
  };
}
