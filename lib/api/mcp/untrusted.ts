import type { AttemptResponse } from "@/lib/contract/schemas/delivery";
import { textRedactor } from "@/lib/platform/crypto/text-redactor";

/** Marks text that a third party wrote, and shortens it. As a JSON string, the text cannot end its own marker. */
export function untrusted(text: string | null | undefined, maxLength = 300) {
  if (!text) return undefined;
  if (text.length <= maxLength) return { untrusted_text: text };
  return { untrusted_text: text.slice(0, maxLength).toWellFormed(), full_length: text.length };
}

/** The shortest signature is SHA-1 in Base64. */
const SIGNATURE = /[A-Za-z0-9+/]{27,}/g;
const ID = /\b(evt|dlv|ep)_[0-9a-f]{32}\b/g;

/** A receiver may echo a request's signature, with which a reader of the payload could replay that request. */
export function signatureMaskFor(attempts: AttemptResponse[]): (text: string | null) => string | null {
  const signatures = attempts.flatMap(({ request_headers }) =>
    Object.values(request_headers).flatMap((value) => value.replace(ID, "").match(SIGNATURE) ?? []),
  );
  const { mask, maskTruncated } = textRedactor(signatures);
  return (text) => text && maskTruncated(mask(text));
}
