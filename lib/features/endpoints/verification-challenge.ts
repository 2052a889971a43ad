import { createHmac, timingSafeEqual } from "node:crypto";
import type { EndpointClient } from "@/lib/pipeline/delivery/request/endpoint-client";
import { publicBytesOf } from "@/lib/pipeline/delivery/signing/ed25519";
import type { SigningKey } from "@/lib/pipeline/delivery/signing/signature";

const hmac = (key: Buffer, text: string) => createHmac("sha256", key).update(text).digest();

/** As the endpoint verification extension of Standard Webhooks defines it. */
function expectedResponse(key: SigningKey, challenge: string): Buffer {
  const [version, endpointKey] = Buffer.isBuffer(key)
    ? ["v1", key]
    : ["v2a", Buffer.concat([publicBytesOf(key.privateKey), Buffer.from(`.${key.endpointId}`)])];
  return Buffer.from(`${version},${hmac(hmac(endpointKey, "wev-v1"), challenge).toString("base64")}`);
}

/** Whether a `webhook-challenge-response` header was made with one of the endpoint's unexpired keys. */
export function isValidChallengeResponse(
  { signingKeys }: EndpointClient,
  challenge: string,
  header: string,
): boolean {
  const response = Buffer.from(header);
  return signingKeys.some(({ key, expiresAt }) => {
    const expected = expectedResponse(key, challenge);
    return (
      expiresAt > Date.now() && expected.length === response.length && timingSafeEqual(expected, response)
    );
  });
}
