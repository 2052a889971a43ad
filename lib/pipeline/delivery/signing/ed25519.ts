import { createPrivateKey, createPublicKey, randomBytes, type KeyObject } from "node:crypto";

const SEED_BYTES = 32;
/** What PKCS #8 puts in front of an Ed25519 seed (RFC 8410). */
const PKCS8_HEAD = Buffer.from("302e020100300506032b657004220420", "hex");

/** Some senders give a short HMAC secret the same prefix, and those stay HMAC secrets. */
export const isPrivateKey = (secret: string) => /^whsk_[A-Za-z0-9+/]{40,}={0,2}$/.test(secret);

const bytesOf = (privateKey: string) => Buffer.from(privateKey.slice("whsk_".length), "base64");

const keyOf = (seed: Buffer) =>
  createPrivateKey({ key: Buffer.concat([PKCS8_HEAD, seed]), format: "der", type: "pkcs8" });

export const publicBytesOf = (key: KeyObject) =>
  Buffer.from(createPublicKey(key).export({ format: "jwk" }).x!, "base64url");

export const parsePrivateKey = (privateKey: string) => keyOf(bytesOf(privateKey).subarray(0, SEED_BYTES));

/** The seed and then the public key, which is how libsodium writes a private key. */
export function generatePrivateKey(): string {
  const seed = randomBytes(SEED_BYTES);
  return `whsk_${Buffer.concat([seed, publicBytesOf(keyOf(seed))]).toString("base64")}`;
}

/** A valid key is a seed, optionally followed by its own public key. */
export function isValidPrivateKey(privateKey: string): boolean {
  const bytes = bytesOf(privateKey);
  if (bytes.length <= SEED_BYTES) return bytes.length === SEED_BYTES;
  return bytes.subarray(SEED_BYTES).equals(publicBytesOf(parsePrivateKey(privateKey)));
}

/** Null for an HMAC secret. */
export function publicKeyOf(secret: string): string | null {
  if (!isPrivateKey(secret)) return null;
  const written = bytesOf(secret).subarray(SEED_BYTES);
  return `whpk_${(written.length > 0 ? written : publicBytesOf(parsePrivateKey(secret))).toString("base64")}`;
}
