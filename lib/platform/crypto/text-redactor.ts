import { MASK } from "@/lib/contract/limits";

/** Masking anything shorter would garble responses, and the garbling would reveal the value. */
const MIN_SECRET_LENGTH = 4;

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
