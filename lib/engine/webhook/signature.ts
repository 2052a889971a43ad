import { createHmac, randomBytes } from "node:crypto";

const PREFIX = "whsec_";

export const generateSecret = () => PREFIX + randomBytes(32).toString("base64");

/** A secret without the prefix is used as its own bytes, so that one brought from elsewhere keeps working. */
export function signingKeyOf(secret: string): Buffer {
  return secret.startsWith(PREFIX) ? Buffer.from(secret.slice(PREFIX.length), "base64") : Buffer.from(secret);
}

/** One entry of a Standard Webhooks `webhook-signature` header. */
export function sign(key: Buffer, id: string, timestamp: string, body: Buffer): string {
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64")}`;
}
