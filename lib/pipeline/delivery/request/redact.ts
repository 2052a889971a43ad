import { isDeepStrictEqual } from "node:util";
import { LIMITS, MASK } from "@/lib/contract/limits";
import type { Exchange } from "@/lib/platform/http-client/exchange";

/** Masking anything shorter would garble replies, and the garbling would give the value away. */
const SHORTEST_SECRET = 4;

export type Redact = (exchange: Exchange) => Exchange;

/** Takes an endpoint's secrets out of whatever its receiver answers, and cuts the body to its stored length. */
export function redactorFor(secrets: string[]): Redact {
  const usual = redactorOf(secrets);
  let latest: { tokens: string[]; redact: Redact } | undefined;
  return (exchange) => {
    const tokens = exchange.secrets;
    if (!tokens?.length) return usual(exchange);
    if (!latest || !isDeepStrictEqual(tokens, latest.tokens)) {
      latest = { tokens, redact: redactorOf([...secrets, ...tokens]) };
    }
    return latest.redact(exchange);
  };
}

/** Masks the secrets in any text, in each of their usual encodings. */
export function textRedactor(secrets: string[]) {
  const spellings = [...new Set(secrets.flatMap(spellingsOf))]
    .filter((spelling) => spelling.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  const mask = (text: string) => spellings.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);

  /** A secret that was cut short no longer matches, so its start is looked for at the end. */
  function maskCut(text: string): string {
    for (const secret of spellings) {
      const start = secret.slice(0, SHORTEST_SECRET);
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

  return { spellings, mask, maskCut };
}

function redactorOf(secrets: string[]): Redact {
  const { spellings, mask, maskCut } = textRedactor(secrets);

  function maskHeaders(headers: Record<string, string>): Record<string, string> {
    const all = Object.values(headers).join("\n");
    if (!spellings.some((secret) => all.includes(secret))) return headers;
    return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, mask(value)]));
  }

  function maskBody(body: Buffer): Buffer {
    const masked = mask(body.toString("latin1"));
    const whole = body.length < LIMITS.responseBodyBytes;
    return Buffer.from((whole ? masked : maskCut(masked)).slice(0, LIMITS.responseBodyBytes), "latin1");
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
function spellingsOf(secret: string): string[] {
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
