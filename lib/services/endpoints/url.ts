import { invalidField } from "@/lib/contract/errors";
import { MASK } from "@/lib/contract/limits";
import type { Outbound } from "@/lib/infra/outbound/outbound";
import { parseTargetUrl, type TargetUrl } from "@/lib/infra/outbound/target-url";

type Address = Pick<TargetUrl, "url" | "credentials">;

/** With no password, the user name is the token, so it is masked instead. */
export function maskedUrl({ url, credentials }: Address): string {
  if (!credentials) return url;
  const shown = credentials.password ? `${encodeURIComponent(credentials.username)}:${MASK}` : MASK;
  return url.replace("://", () => `://${shown}@`);
}

/** Checks a URL. Where it has the mask, the value comes from `current`. */
export function addressFrom(outbound: Outbound, input: string, current: Address | undefined): Address {
  if (current && input === maskedUrl(current)) return current;
  const target = parseTargetUrl(input);
  const refusal = outbound.refusalOf(target);
  if (refusal) throw invalidField("url", refusal);
  return { url: target.url, credentials: unmasked(target.credentials, current?.credentials) };
}

function unmasked(given: Address["credentials"], kept: Address["credentials"] | undefined) {
  if (given?.username !== MASK && given?.password !== MASK) return given;
  // A mask stands only for the part that it hid. Otherwise a token could be moved to where it shows.
  if (kept && !kept.password && given.username === MASK && !given.password) return kept;
  if (kept?.password && given.username !== MASK) return { ...given, password: kept.password };
  throw invalidField("url", `No stored value belongs where this has ${MASK}. Give the value itself.`);
}
