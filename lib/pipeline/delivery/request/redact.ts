import { isDeepStrictEqual } from "node:util";
import { LIMITS, MASK } from "@/lib/contract/limits";
import type { Exchange } from "@/lib/platform/http-client/exchange";

/** Masking anything shorter would garble responses, and the garbling would reveal the value. */
const MIN_SECRET_LENGTH = 4;

export type Redact = (exchange: Exchange) => Exchange;

/** Removes an endpoint's secrets from its receiver's response, and truncates the body to its stored length. */
export function redactorFor(secrets: string[]): Redact {
  const withoutTokens = redactorOf(secrets);
  let latest: { tokens: string[]; redact: Redact } | undefined;
  return (exchange) => {
    const tokens = exchange.secrets;
    if (!tokens?.length) return withoutTokens(exchange);
    if (!latest || !isDeepStrictEqual(tokens, latest.tokens)) {
      latest = { tokens, redact: redactorOf([...secrets, ...tokens]) };
    }
    return latest.redact(exchange);
  };
}

/** Masks the secrets in any text, in each of their usual encodings. */
export function textRedactor(secrets: string[]) {
  const encodings = [...new Set(secrets.flatMap(encodingsOf))]
    .filter((encoding) => encoding.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  const mask = (text: string) => encodings.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);

  /** A secret that was truncated no longer matches, so its start is looked for at the end. */
  function maskTruncated(text: string): string {
    for (const secret of encodings) {
      const start = secret.slice(0, MIN_SECRET_LENGTH);
      for (
        let at = text.indexOf(start, text.length - secret.length);
        at >= 0;
        at = text.indexOf(start, at + 1)
      ) {
        if (secret.startsWith(text.slice(at))) return text.slice(0, at) + MASK;
      }
    }
    return text;
  }

  return { encodings, mask, maskTruncated };
}

function redactorOf(secrets: string[]): Redact {
  const { encodings, mask, maskTruncated } = textRedactor(secrets);

  function maskHeaders(headers: Record<string, string>): Record<string, string> {
    const all = Object.values(headers).join("\n");
    if (!encodings.some((secret) => all.includes(secret))) return headers;
    return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, mask(value)]));
  }

  function maskBody(body: Buffer): Buffer {
    const masked = mask(body.toString("latin1"));
    const isComplete = body.length < LIMITS.responseBodyBytes;
    return Buffer.from(
      (isComplete ? masked : maskTruncated(masked)).slice(0, LIMITS.responseBodyBytes),
      "latin1",
    );
  }

  return ({ response, failure, durationMs, timing }) => ({
    response: response && {
      status: response.status,
      headers: maskHeaders(response.headers),
      body: response.body.length > 0 ? maskBody(response.body) : response.body,
    },
    failure: failure && { type: failure.type, message: mask(failure.message) },
    durationMs,
    timing,
  });
}

/** The ways that a receiver tends to echo a value, each as a string of its bytes. */
function encodingsOf(secret: string): string[] {
  const token = secret.replace(/^(\w+ +|(v1,)?whsec_)/, "");
  return [secret, token]
    .flatMap((value) => {
      const inJson = JSON.stringify(value).slice(1, -1);
      const inHtml = value.replace(/[&<>"]/g, (character) => `&${HTML_NAMES[character]};`);
      return [value, inJson, inJson.replaceAll("/", "\\/"), inHtml, encodeURIComponent(value)];
    })
    .flatMap((value) => [value, Buffer.from(value).toString("latin1")]);
}

const HTML_NAMES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot" };
