import { sql, type Statement } from "@/lib/platform/database/database";

/** In lower case, and without a slash at the end of the path. */
export const comparableUrl = (url: string): string => url.toLowerCase().replace(/(?<=[^/])\/(?=\?|$)/, "");

/** `comparableUrl` in SQL. */
export const comparableUrlIn = (column: Statement): Statement =>
  sql`regexp_replace(replace(lower(${column}), '/?', '?'), '/$', '')`;

const URL_PARTS = /^(?<scheme>https?:\/\/)?(?<authority>[^/?#]*)(?<target>[^#]*)/i;

const escaped = (text: string) => text.replace(/[^!-~]+/g, encodeURIComponent);

/**
 * The ways in which a stored URL can spell some typed text. A URL is stored without its credentials, default port and
 * fragment, with its host in Punycode and its path escaped.
 */
export function urlSpellings(typed: string): string[] {
  const spellings = [typed, typed.normalize("NFC")].flatMap((text) => {
    const { scheme = "", authority = "", target = "" } = URL_PARTS.exec(text)!.groups!;
    const isEmail = !scheme && !target && /^[^:]*@/.test(authority);
    const host = !isEmail && URL.parse((scheme || "https://") + authority)?.host;
    return host ? [escaped(text), scheme + host + escaped(target)] : [escaped(text)];
  });
  return [...new Set(spellings)];
}
