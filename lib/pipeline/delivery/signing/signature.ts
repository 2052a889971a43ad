import { createHash, createHmac, randomBytes, sign as signWithKeyPair, type KeyObject } from "node:crypto";
import { isPrivateKey, parsePrivateKey } from "./ed25519";

const PREFIX = "whsec_";
/** The part of a secret that Standard Webhooks libraries decode. `v1,` is left from pasting it with its version. */
const BASE64_PART = /^(?:(?:v1,)?whsec_)?((?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2,4})={0,2}$/;

/** An HMAC's bytes, or a private key for Ed25519 with the id of the endpoint that it signs for. */
export type SigningKey = Buffer | { privateKey: KeyObject; endpointId: string };

export const generateSecret = () => PREFIX + randomBytes(32).toString("base64");

/** For a secret that starts with `whsec_`. */
export const signingKeyOf = (secret: string) => Buffer.from(secret.slice(PREFIX.length), "base64");

/** A secret without a prefix signs as its own bytes. If it is Base64, the receiver may decode it, so it signs that way too. */
export function signingKeysOf(secret: string, endpointId: string): SigningKey[] {
  if (secret.startsWith(PREFIX)) return [signingKeyOf(secret)];
  if (isPrivateKey(secret)) return [{ privateKey: parsePrivateKey(secret), endpointId }];
  const encoded = BASE64_PART.exec(secret.trim())?.[1];
  return encoded ? [Buffer.from(secret), Buffer.from(encoded, "base64")] : [Buffer.from(secret)];
}

/** One key's entries in a Standard Webhooks `webhook-signature` header. */
export function sign(key: SigningKey, id: string, timestamp: string, body: Buffer): string {
  const head = `${id}.${timestamp}.`;
  if (Buffer.isBuffer(key))
    return `v1,${createHmac("sha256", key).update(head).update(body).digest("base64")}`;
  const signatureOf = (content: Buffer) => signWithKeyPair(null, content, key.privateKey).toString("base64");
  const digest = createHash("sha256").update(`${key.endpointId}.${head}`).update(body).digest();
  return `v1a,${signatureOf(Buffer.concat([Buffer.from(head), body]))} v2a,${signatureOf(digest)}`;
}
