import { MASK } from "@/lib/contract/limits";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { configOf, openSecrets } from "@/lib/engine/endpoint";
import type { Endpoint } from "@/lib/infra/database/generated/client";
import type { Exchange, OutboundRequest } from "@/lib/infra/outbound/exchange";
import { parseTargetUrl } from "@/lib/infra/outbound/target-url";
import type { Runtime } from "@/lib/infra/runtime";
import { legacySignerFor, type LegacySigner } from "./legacy-signature";
import { redactorFor, type Redact } from "./redact";
import { senderFor } from "./sender";
import { signingKeyOf, type SigningKey } from "./signature";

/** An endpoint with its secrets opened, ready to be sent to. */
export interface Destination {
  url: string;
  origin: string;
  path: string;
  config: DeliveryConfig;
  signingKeys: { key: SigningKey; expiresAt: number }[];
  legacySigner: LegacySigner | undefined;
  /** Custom headers and Basic authorisation, by lower-case name. */
  secretHeaders: Record<string, string>;
  maskedHeaders: Record<string, string>;
  redact: Redact;
  /** Every request to this endpoint leaves through here. Never rejects. */
  send(request: OutboundRequest): Promise<Exchange>;
}

export function destinationOf(
  { settings, vault, outbound, log }: Pick<Runtime, "settings" | "vault" | "outbound" | "log">,
  endpoint: Pick<Endpoint, "id" | "tenantId" | "url" | "config" | "secrets">,
): Destination {
  const { signing, headers, credentials, security } = openSecrets(vault, endpoint);
  const { url, origin, path } = parseTargetUrl(endpoint.url);
  const entries = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  const hidden = signing.map(({ secret }) => secret);
  if (credentials) {
    const { username, password } = credentials;
    entries.push(["authorization", `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`]);
    // With no password, the user name is the token.
    hidden.push(password || username);
  }
  const secretHeaderNames = [
    ...entries.map(([name]) => name),
    ...(security?.oauth2 ? ["authorization"] : []),
  ];
  const config = configOf(settings, endpoint);
  return {
    url,
    origin,
    path,
    config,
    signingKeys: signing.map(({ secret, expiresAt = Infinity }) => ({
      key: signingKeyOf(secret),
      expiresAt,
    })),
    legacySigner: config.legacy_signature ? legacySignerFor(config.legacy_signature, signing) : undefined,
    secretHeaders: Object.fromEntries(entries),
    maskedHeaders: Object.fromEntries(secretHeaderNames.map((name) => [name, MASK])),
    redact: redactorFor([...hidden, ...entries.map(([, value]) => value)]),
    send: senderFor({ settings, outbound, log }, { ...endpoint, config, security, secretHeaderNames }),
  };
}
