import { unescape } from "node:querystring";
import { MASK } from "@/lib/contract/limits";
import { hasPermission, type Principal } from "@/lib/contract/permissions";
import { textRedactor } from "@/lib/platform/crypto/text-redactor";

/** Slack, Discord and others put the credential in the path, where only its length distinguishes it from a route. */
const MIN_TOKEN_LENGTH = 20;

const URL_PARTS =
  /^(?:(?<scheme>https?:\/\/)(?<login>[^/?#]*@)?(?<host>[^/?#]*))?(?<path>[^?#]*)(?<query>.*)$/is;

/** Replaces each part of an absolute or relative URL that may be a credential. */
function replaceCredentials(url: string, replace: (credential: string) => string): string {
  const { scheme = "", login, host = "", path = "", query = "" } = URL_PARTS.exec(url)!.groups!;
  const inSegment = (segment: string) => (segment.length >= MIN_TOKEN_LENGTH ? replace(segment) : segment);
  const inParameter = (parameter: string) => {
    const [, name, value] = /^([^=]+)=([^=].*)?$/s.exec(parameter) ?? [];
    // A parameter without a value may itself be the token, with or without Base64 padding.
    if (!name) return replace(parameter);
    return value ? `${name}=${replace(value)}` : `${inSegment(name)}=`;
  };
  return (
    scheme +
    (login ? `${login.slice(0, -1).replace(/[^:]+$/, replace)}@` : "") +
    host +
    path.replace(/[^/]+/g, inSegment) +
    query.replace(/(?<=^\?|[&#])[^&#]+/g, inParameter)
  );
}

/** Masks query values and long path segments. Text that is not an HTTP URL is returned as it is. */
export const maskUrl = (url: string) =>
  /^https?:\/\//i.test(url) ? replaceCredentials(url, () => MASK) : url;

export const mayReadSecrets = (reader: Principal) => hasPermission(reader, "manage_secrets");

export const urlVisibleTo = (reader: Principal, url: string) => (mayReadSecrets(reader) ? url : maskUrl(url));

/**
 * Returns a function that masks a URL's credentials in a request's error or response. A receiver's 404 page often
 * quotes the path, and a redirect error quotes a second URL, whose credentials are masked too.
 */
export function textMaskFor(reader: Principal, url: string, error?: string | null) {
  if (mayReadSecrets(reader)) return (text: string) => text;
  const quoted = (error?.split(/\.?(?:\s|$)/) ?? []).filter((word) => /[/?]/.test(word));
  const credentials: string[] = [];
  for (const each of url.startsWith("/") ? quoted : [url, ...quoted]) {
    replaceCredentials(each, (credential) => {
      credentials.push(credential, unescape(credential));
      return credential;
    });
  }
  const { mask, maskTruncated } = textRedactor(credentials.filter((each) => !each.includes("\n")));
  return (text: string) => maskTruncated(mask(text));
}
