import { publicId } from "@/lib/contract/ids";
import { MASK } from "@/lib/contract/limits";
import { OVERRIDABLE_HEADER } from "@/lib/contract/schemas/custom-headers";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { deliveryConfigOf, decryptSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import type { Endpoint } from "@/lib/platform/database/generated/client";
import type { Exchange, OutboundRequest } from "@/lib/platform/http-client/exchange";
import { parseTargetUrl } from "@/lib/platform/http-client/target-url";
import type { Runtime } from "@/lib/platform/process/runtime";
import { legacySignerFor, type LegacySigner } from "@/lib/pipeline/delivery/signing/legacy-signature";
import { redactorFor, type Redact } from "./redact";
import { composeSend } from "./compose-send";
import { signingKeysOf, type SigningKey } from "@/lib/pipeline/delivery/signing/signature";

/** An endpoint with its secrets decrypted, ready to be sent to. */
export interface EndpointClient {
  url: string;
  origin: string;
  path: string;
  config: DeliveryConfig;
  /** A custom header in `secretHeaders` overrides this. */
  userAgent: string;
  signingKeys: { key: SigningKey; expiresAt: number }[];
  legacySigner: LegacySigner | undefined;
  /** Custom headers and Basic authentication, by lower-case name. */
  secretHeaders: Record<string, string>;
  maskedHeaders: Record<string, string>;
  redact: Redact;
  /** Every request to this endpoint goes through here. Never rejects. */
  send(request: OutboundRequest): Promise<Exchange>;
}

export function createEndpointClient(
  { settings, vault, httpClient, log }: Pick<Runtime, "settings" | "vault" | "httpClient" | "log">,
  endpoint: Pick<Endpoint, "id" | "tenantId" | "url" | "config" | "secrets">,
): EndpointClient {
  const { signing, headers, credentials, security } = decryptSecrets(vault, endpoint);
  const { url, origin, path } = parseTargetUrl(endpoint.url);
  const entries = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  const secrets = signing.map(({ secret }) => secret);
  if (credentials) {
    const { username, password } = credentials;
    entries.push(["authorization", `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`]);
    // With no password, the user name is the token.
    secrets.push(password || username);
  }
  const headerNames = [...entries.map(([name]) => name), ...(security?.oauth2 ? ["authorization"] : [])];
  // A redirected request needs its content type, and masking "application/json" would garble every response.
  const isSecret = (name: string) => !OVERRIDABLE_HEADER.test(name);
  const secretHeaderNames = headerNames.filter(isSecret);
  secrets.push(...entries.filter(([name]) => isSecret(name)).map(([, value]) => value));
  const config = deliveryConfigOf(settings, endpoint);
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
    redact: redactorFor(secrets),
    send: composeSend({ settings, httpClient, log }, { ...endpoint, config, security, secretHeaderNames }),
  };
}

/** Adds headers that no custom header overrides, and that attempts show unmasked. */
export const withHeaders = (client: EndpointClient, headers: Record<string, string>): EndpointClient => ({
  ...client,
  secretHeaders: { ...client.secretHeaders, ...headers },
  maskedHeaders: { ...client.maskedHeaders, ...headers },
});
