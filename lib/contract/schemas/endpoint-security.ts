import { z } from "zod";
import { MASK } from "@/lib/contract/limits";
import { patchOf } from "./patch-of";
import { text } from "./primitives";

const MAX_PEM_LENGTH = 48 * 1024;
const MAX_PINS = 10;

export const connectionConfig = {
  http2: z.boolean().describe("Use HTTP/2 if the receiver offers it over TLS."),
  follow_redirects: z
    .boolean()
    .describe("Follow up to 3 redirects with status 307 or 308. Credentials are not sent to another origin."),
};

const pem = (description: string) => z.string().max(MAX_PEM_LENGTH).describe(description);
const pin = z.string().max(200);

const tls = {
  client_cert: pem("The certificate for mutual TLS, as PEM, with any intermediates."),
  client_key: pem(`The certificate's private key, as PEM without a passphrase. Returned as "${MASK}".`),
  ca: pem("The certificate authorities (CAs) to trust instead of the public ones, as PEM."),
  pin_sha256: z
    .union([pin, z.array(pin).min(1).max(MAX_PINS)], {
      error: `Give a pin, or an array of 1 to ${MAX_PINS}.`,
    })
    .describe("The SHA-256 of the receiver's public key or certificate, in Base64 or hex."),
};

const requiredText = (maxLength: number) => text(maxLength).trim().min(1);

const oauth2 = {
  token_url: z.string().meta({ example: "https://login.example.com/oauth/token" }),
  client_id: requiredText(1024),
  client_secret: requiredText(4096).describe(`Returned as "${MASK}".`),
  scope: requiredText(2048).describe("Separated by spaces."),
  audience: requiredText(2048),
  resource: requiredText(2048),
  auth_method: z
    .enum(["client_secret_basic", "client_secret_post"])
    .describe("Whether the client secret is sent in a header (the default) or in the body."),
};

const tlsSettings = z.object(tls).partial();
export const oauth2Settings = z
  .object(oauth2)
  .partial({ scope: true, audience: true, resource: true, auth_method: true });

export type TlsSettings = z.output<typeof tlsSettings>;
export type OAuth2Settings = z.output<typeof oauth2Settings>;

/** An endpoint's credentials and TLS settings. They are stored with its secrets, and have no defaults. */
export interface EndpointSecurity {
  tls?: TlsSettings;
  oauth2?: OAuth2Settings;
}

export const securityResponse = { tls: tlsSettings.nullable(), oauth2: oauth2Settings.nullable() };

export const securityPatch = {
  ...patchOf(connectionConfig).shape,
  tls: patchOf(tls).nullish(),
  oauth2: patchOf(oauth2).nullish().describe("Sends a bearer token from the client credentials grant."),
};
