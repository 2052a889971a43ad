import { invalidField } from "@/lib/contract/errors";
import { MASK } from "@/lib/contract/limits";
import type { HttpClient } from "@/lib/platform/http-client/http-client";
import { parseTargetUrl, type TargetUrl } from "@/lib/platform/http-client/target-url";
import { maskUrl } from "@/lib/features/auth/url-masking";

type Address = Pick<TargetUrl, "url" | "credentials">;

/** With no password, the user name is the token, so it is masked instead. */
export function urlWithMaskedCredentials({ url, credentials }: Address): string {
  if (!credentials) return url;
  const shown = credentials.password ? `${encodeURIComponent(credentials.username)}:${MASK}` : MASK;
  return url.replace("://", () => `://${shown}@`);
}

export const differInOrigin = (one: string, other: string) =>
  URL.parse(one)?.origin !== URL.parse(other)?.origin;

/** Checks a URL. Where it has the mask, the value comes from `current`. */
export function parseEndpointUrl(
  httpClient: HttpClient,
  input: string,
  current: Address | undefined,
): Address {
  if (current && input === urlWithMaskedCredentials(current))
    return { url: current.url, credentials: current.credentials };
  const target = parseTargetUrl(input);
  const blockReason = httpClient.blockReasonFor(target);
  if (blockReason) throw invalidField("url", blockReason);
  return { url: unmaskedUrl(target.url, current?.url), credentials: unmaskedCredentials(target, current) };
}

function unmaskedUrl(given: string, stored: string | undefined): string {
  // A client that rebuilds a URL may escape the mask.
  if (given === stored || !given.replace(/%2a/gi, "*").includes(MASK)) return given;
  if (stored && given === maskUrl(stored)) return stored;
  throw invalidField("url", `This URL has ${MASK} in place of a hidden value. Provide the full URL.`);
}

function unmaskedCredentials({ url, credentials: given }: Address, current: Address | undefined) {
  if (given?.username !== MASK && given?.password !== MASK) return given;
  const kept = current?.credentials;
  if (kept && differInOrigin(url, current.url)) {
    throw invalidField(
      "url",
      `The URL's origin has changed. Replace ${MASK} with the password or token to use it at the new origin, or remove it.`,
    );
  }
  // A mask stands only for the part that it hid. Otherwise a token could be moved to where it shows.
  if (kept && !kept.password && given.username === MASK && !given.password) return kept;
  if (kept?.password && given.username !== MASK) return { ...given, password: kept.password };
  throw invalidField("url", `The URL has ${MASK} where no value is stored. Provide the actual value.`);
}
