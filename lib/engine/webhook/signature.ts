import { createHmac, randomBytes, sign as signWithKeyPair, type KeyObject } from "node:crypto";
import { isPrivateKey, openPrivateKey } from "./ed25519";

const PREFIX = "whsec_";

/** An HMAC's bytes, or a private key for Ed25519. */
export type SigningKey = Buffer | KeyObject;

export const generateSecret = () => PREFIX + randomBytes(32).toString("base64");

/** A secret without a prefix is used as its own bytes, so that one brought from elsewhere keeps working. */
export function signingKeyOf(secret: string): SigningKey {
  if (secret.startsWith(PREFIX)) return Buffer.from(secret.slice(PREFIX.length), "base64");
  return isPrivateKey(secret) ? openPrivateKey(secret) : Buffer.from(secret);
}

/** One entry of a Standard Webhooks `webhook-signature` header. */
export function sign(key: SigningKey, id: string, timestamp: string, body: Buffer): string {
  const head = `${id}.${timestamp}.`;
  return Buffer.isBuffer(key)
    ? `v1,${createHmac("sha256", key).update(head).update(body).digest("base64")}`
    : `v1a,${signWithKeyPair(null, Buffer.concat([Buffer.from(head), body]), key).toString("base64")}`;
}
