import { publicId } from "@/lib/contract/ids";
import { MASK } from "@/lib/contract/limits";
import { OVERRIDABLE_HEADER } from "@/lib/contract/schemas/custom-headers";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { configOf, openSecrets } from "@/lib/engine/endpoint";
import type { Endpoint } from "@/lib/infra/database/generated/client";
import type { Exchange, OutboundRequest } from "@/lib/infra/outbound/exchange";
import { parseTargetUrl } from "@/lib/infra/outbound/target-url";
import type { Runtime } from "@/lib/infra/runtime";
import { legacySignerFor, type LegacySigner } from "./legacy-signature";
import { redactorFor, type Redact } from "./redact";
import { senderFor } from "./sender";
import { signingKeysOf, type SigningKey } from "./signature";

/** An endpoint with its secrets opened, ready to be sent to. */
export interface Destination {
  url: string;
  origin: string;
  path: string;
  config: DeliveryConfig;
  /** Unless `secretHeaders` has another. */
  userAgent: string;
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
  const headerNames = [...entries.map(([name]) => name), ...(security?.oauth2 ? ["authorization"] : [])];
  // A redirected request needs its content type, and masking "application/json" would garble every reply.
  const isSecret = (name: string) => !OVERRIDABLE_HEADER.test(name);
  const secretHeaderNames = headerNames.filter(isSecret);
  hidden.push(...entries.filter(([name]) => isSecret(name)).map(([, value]) => value));
  const config = configOf(settings, endpoint);
  return {
    url,
    origin,
    path,
    config,
    userAgent: settings.userAgent,
    signingKeys: signing.flatMap(({ secret, expiresAt = Infinity }) =>
      signingKeysOf(secret, publicId("ep", endpoint.id)).map((key) => ({ key, expiresAt })),
    ),
    legacySigner: config.legacy_signature ? legacySignerFor(config.legacy_signature, signing) : undefined,
    secretHeaders: Object.fromEntries(entries),
    maskedHeaders: Object.fromEntries(headerNames.map((name) => [name, MASK])),
    redact: redactorFor(hidden),
    send: senderFor({ settings, outbound, log }, { ...endpoint, config, security, secretHeaderNames }),
  };
}

/** Adds headers that no custom header overrides, and that attempts show unmasked. */
export const withHeaders = (destination: Destination, headers: Record<string, string>): Destination => ({
  ...destination,
  secretHeaders: { ...destination.secretHeaders, ...headers },
  maskedHeaders: { ...destination.maskedHeaders, ...headers },
});
