import { invalidField } from "@/lib/contract/errors";
import type { ConfigPatch } from "@/lib/contract/schemas/endpoint";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { SignatureAlgorithm } from "@/lib/contract/schemas/signing-key";
import type { EndpointSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import {
  generatePrivateKey,
  isPrivateKey,
  isValidPrivateKey,
  publicKeyOf,
} from "@/lib/pipeline/delivery/signing/ed25519";
import { generateSecret } from "@/lib/pipeline/delivery/signing/signature";
import type { Actor } from "@/lib/features/auth/actor";
import { withoutNulls } from "@/lib/features/common/merge-patch";

export const algorithmOf = (secret: string): SignatureAlgorithm =>
  isPrivateKey(secret) ? "ed25519" : "hmac-sha256";

/** The secret that the caller provided, or else a new one. */
export function secretFrom(given: string | null | undefined, algorithm?: SignatureAlgorithm | null): string {
  if (!given) return algorithm === "ed25519" ? generatePrivateKey() : generateSecret();
  if (given.trim().startsWith("whpk_")) {
    throw invalidField(
      "secret",
      "This secret is a public key, which cannot sign. Provide its whsk_ private key, or omit the secret.",
    );
  }
  const secret = isPrivateKey(given.trim()) ? given.trim() : given;
  if (isPrivateKey(secret) && !isValidPrivateKey(secret)) {
    throw invalidField(
      "secret",
      "After whsk_, the secret must have the Base64 of a 32-byte Ed25519 seed, alone or followed by its public key.",
    );
  }
  if (algorithm && algorithm !== algorithmOf(secret)) {
    throw invalidField(
      "signature_algorithm",
      `The secret is for ${algorithmOf(secret)}. Omit either secret or signature_algorithm.`,
    );
  }
  return secret;
}

/** A signature shows who sent a request only if the tenant cannot forge it, so a tenant never gets a private key. */
export function presentSecret(secret: string, actor: Actor) {
  const publicKey = publicKeyOf(secret);
  return publicKey ? { secret: publicKey, private_key: actor.tenant ? undefined : secret } : { secret };
}

/** Fills in the members that a patch of a template omits. */
export function mergedLegacySignature(
  effective: DeliveryConfig["legacy_signature"],
  patch: ConfigPatch["legacy_signature"],
): unknown {
  if (!patch || typeof patch === "string") return patch;
  const headers = withoutNulls({ ...(effective || undefined)?.headers, ...patch.headers });
  return withoutNulls({ ...effective, ...patch, headers });
}

/** Rejects settings under which a signature could not be made, or another header would take its place. */
export function checkSigning(
  config: DeliveryConfig,
  { signing, headers, credentials }: EndpointSecrets,
): void {
  if (config.legacy_signature && isPrivateKey(signing[0]!.secret)) {
    throw invalidField(
      "config.legacy_signature",
      "A legacy signature needs a shared secret, which Ed25519 does not have. Remove the legacy signature, or use an HMAC secret.",
    );
  }
  const setters = new Map<string, string>();
  const register = (header: string, setter: string, field: string) => {
    const name = header.toLowerCase();
    const isAttribute = config.format === "cloudevents-binary" && name.startsWith("ce-");
    const isSvix = config.svix_headers && /^svix-(id|timestamp|signature)$/.test(name);
    const other = isAttribute ? "the CloudEvents format" : isSvix ? "the Svix headers" : setters.get(name);
    if (other)
      throw invalidField(
        `${field}.${header}`,
        `This header is already set by ${other}. Remove one of the two.`,
      );
    setters.set(name, setter);
  };
  for (const header of Object.keys((config.legacy_signature || undefined)?.headers ?? {})) {
    if (credentials && header.toLowerCase() === "authorization")
      setters.set("authorization", "the URL's password");
    register(header, "the legacy signature", "config.legacy_signature.headers");
  }
  for (const header of Object.keys(headers)) register(header, "the custom headers", "config.headers");
}
