import { z } from "zod";
import { HookhaulError, invalidField } from "@/lib/contract/errors";
import { MASK } from "@/lib/contract/limits";
import type { ConfigPatch } from "@/lib/contract/schemas/endpoint";
import {
  oauth2Settings,
  type OAuth2Settings,
  type EndpointSecurity,
  type TlsSettings,
} from "@/lib/contract/schemas/endpoint-security";
import { validate } from "@/lib/contract/validate";
import { deliveryConfigOf } from "@/lib/pipeline/delivery/endpoint-config";
import type { HttpClient } from "@/lib/platform/http-client/http-client";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { Actor } from "@/lib/features/auth/actor";
import { urlVisibleTo } from "@/lib/features/auth/url-masking";
import { withoutNulls } from "@/lib/features/common/merge-patch";
import type { EndpointSettings } from "./types";
import { validateTlsSettings } from "./tls";
import { parseEndpointUrl, differInOrigin } from "./url";

type Patch = Pick<ConfigPatch, "tls" | "oauth2">;

const completeOAuth2 = z.object({ config: z.object({ oauth2: oauth2Settings }) });

const isKept = (secret: string | null | undefined) => secret === undefined || secret === MASK;

/** The settings after a merge patch. `next` is the rest of the endpoint, already patched. */
export function patchSecurity(
  { httpClient, settings }: Runtime,
  current: EndpointSettings,
  next: EndpointSettings,
  patch: Patch | null,
): EndpointSecurity | undefined {
  const stored = current.security ?? {};
  const tls = patch ? patchTls(stored.tls, patch.tls) : undefined;
  const oauth2 = patch ? patchOAuth2(httpClient, stored.oauth2, patch.oauth2) : undefined;
  if (!tls && !oauth2) return undefined;

  // A caller who edits an endpoint cannot read these secrets, and must not be able to send them to another server.
  const urlMoved = differInOrigin(next.url, current.url);
  const tokenUrlMoved = oauth2 && stored.oauth2 && differInOrigin(oauth2.token_url, stored.oauth2.token_url);
  if (tls?.client_key && urlMoved && isKept(patch?.tls?.client_key)) {
    throw invalidField("config.tls.client_key", originChanged("URL", "key", "the client certificate"));
  }
  if (oauth2 && (urlMoved || tokenUrlMoved) && isKept(patch?.oauth2?.client_secret)) {
    throw invalidField(
      "config.oauth2.client_secret",
      originChanged(urlMoved ? "URL" : "token URL", "secret", "the OAuth2 settings"),
    );
  }

  if (tls && next.url.startsWith("http:")) {
    throw invalidField(
      "url",
      "Plain HTTP would ignore the TLS settings. Use an https:// URL, or remove them.",
    );
  }
  const legacyHeaders = (deliveryConfigOf(settings, next).legacy_signature || undefined)?.headers;
  if (
    oauth2 &&
    (next.credentials ||
      Object.keys({ ...next.headers, ...legacyHeaders }).some((name) => /^authorization$/i.test(name)))
  ) {
    const other = next.credentials ? "the URL's user name and password" : "the other header of that name";
    throw invalidField(
      "config.oauth2",
      `The token is sent as Authorization. Remove either OAuth2 or ${other}.`,
    );
  }
  return { ...(tls && { tls }), ...(oauth2 && { oauth2 }) };
}

const originChanged = (url: string, secret: string, setting: string) =>
  `The ${url}'s origin has changed. Provide the ${secret} again to use it at the new origin, or remove ${setting}.`;

function patchTls(stored: TlsSettings | undefined, patch: Patch["tls"]): TlsSettings | undefined {
  if (!patch) return patch === null ? undefined : stored;
  const client_key = unmasked("config.tls.client_key", patch.client_key, stored?.client_key);
  const tls = validateTlsSettings(withoutNulls({ ...stored, ...patch, client_key }), stored);
  return Object.keys(tls).length > 0 ? tls : undefined;
}

function patchOAuth2(httpClient: HttpClient, stored: OAuth2Settings | undefined, patch: Patch["oauth2"]) {
  if (!patch) return patch === null ? undefined : stored;
  const client_secret = unmasked("config.oauth2.client_secret", patch.client_secret, stored?.client_secret);
  const merged = withoutNulls({ ...stored, ...patch, client_secret });
  const { oauth2 } = validate(completeOAuth2, { config: { oauth2: merged } }).config;
  return oauth2.token_url === stored?.token_url
    ? oauth2
    : { ...oauth2, token_url: tokenUrlOf(httpClient, oauth2.token_url, stored?.token_url) };
}

function unmasked(
  field: string,
  given: string | null | undefined,
  stored: string | undefined,
): string | null {
  if (given === MASK && stored === undefined)
    throw invalidField(field, "There is no stored value to keep. Provide the actual value.");
  return (isKept(given) ? stored : given) ?? null;
}

function tokenUrlOf(httpClient: HttpClient, input: string, stored: string | undefined): string {
  let problem =
    "Remove the user name and password from the token URL, and set them as the client ID and client secret.";
  try {
    const { url, credentials } = parseEndpointUrl(
      httpClient,
      input,
      stored ? { url: stored, credentials: null } : undefined,
    );
    if (!credentials) return url;
  } catch (error) {
    if (!(error instanceof HookhaulError)) throw error;
    problem = error.errors![0]!.message;
  }
  throw invalidField("config.oauth2.token_url", problem);
}

export function presentSecurity({ tls, oauth2 }: EndpointSecurity = {}, reader: Actor) {
  return {
    tls: tls ? { ...tls, ...(tls.client_key && { client_key: MASK }) } : null,
    oauth2: oauth2
      ? { ...oauth2, token_url: urlVisibleTo(reader, oauth2.token_url), client_secret: MASK }
      : null,
  };
}

/** For the audit log: the names of the settings that changed, and never their values. */
export function changedSecurity(before: EndpointSecurity = {}, after: EndpointSecurity = {}): string[] {
  return (["tls", "oauth2"] as const).flatMap((group) => {
    const [was, is]: Record<string, unknown>[] = [{ ...before[group] }, { ...after[group] }];
    const names = Object.keys({ ...was, ...is });
    return names.filter((name) => String(was![name]) !== String(is![name])).map((name) => `${group}.${name}`);
  });
}
