import { unescape } from "node:querystring";
import { invalidField } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";

export interface TargetUrl {
  /** The origin and the path, without credentials or a fragment. */
  url: string;
  origin: string;
  /** The request target as it was written. Only what cannot go on the wire is escaped. */
  path: string;
  credentials: { username: string; password: string } | null;
}

// URL would resolve dot segments and escape quotes, which breaks a signed target, so it sees only the authority.
const PARTS = /^(?<base>https?:\/\/[^/?#]*)(?<target>[^#]*)/i;
const HOST_NAME = /^(?=.{1,254}$)[\w-]{1,63}(\.[\w-]{1,63})*\.?$/;
const NEEDS_ESCAPING = /[^!-~]+/g;

const BAD_HOST =
  "Give a valid host and a port from 1 to 65535, as in https://example.com:8443/webhooks. " +
  "In a user name or password, write / as %2F, ? as %3F, # as %23 and \\ as %5C.";
const TOO_LONG = `Give a URL of at most ${LIMITS.urlLength} characters, counted after escaping.`;

/** Errors never quote the input, which may hold a password. */
export function parseTargetUrl(input: string): TargetUrl {
  const text = input.trim();
  if (text.length > LIMITS.urlLength) reject(TOO_LONG);
  if (/[\p{Cc}\p{Cs}]/u.test(text)) reject("Remove the line break, tab or other control character.");

  const { base, target = "" } = PARTS.exec(text)?.groups ?? {};
  if (!base) reject("Give a full URL that starts with https://, such as https://example.com/webhooks.");
  if (base.includes("\\") || !URL.canParse(base)) reject(BAD_HOST);
  const { origin, hostname, port, username, password } = new URL(base);
  if (port === "0" || !(hostname.startsWith("[") || HOST_NAME.test(hostname))) reject(BAD_HOST);

  const path = (target.startsWith("/") ? target : `/${target}`).replace(NEEDS_ESCAPING, encodeURIComponent);
  const url = origin + path;
  if (url.length > LIMITS.urlLength) reject(TOO_LONG);

  const credentials =
    username || password ? { username: unescape(username), password: unescape(password) } : null;
  if (credentials?.username.includes(":")) {
    reject("Remove the colon from the user name: Basic authentication does not allow it.");
  }
  return { url, origin, path, credentials };
}

function reject(message: string): never {
  throw invalidField("url", message);
}
