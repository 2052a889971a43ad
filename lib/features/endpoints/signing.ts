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

/** The secret that was brought along, or else a new one. */
export function secretFrom(given: string | null | undefined, algorithm?: SignatureAlgorithm | null): string {
  if (!given) return algorithm === "ed25519" ? generatePrivateKey() : generateSecret();
  if (given.trim().startsWith("whpk_")) {
    throw invalidField(
      "secret",
      "This is a public key, which cannot sign. Give its whsk_ key, or leave it out.",
    );
  }
  const secret = isPrivateKey(given.trim()) ? given.trim() : given;
  if (isPrivateKey(secret) && !isValidPrivateKey(secret)) {
    throw invalidField(
      "secret",
      "After whsk_, give in Base64 the 32 bytes of an Ed25519 seed, alone or followed by its public key.",
    );
  }
  if (algorithm && algorithm !== algorithmOf(secret)) {
    throw invalidField(
      "signature_algorithm",
      `The secret is for ${algorithmOf(secret)}. Leave one of the two out.`,
    );
  }
  return secret;
}

/** A signature shows who sent a request only if the tenant cannot make one, so it never gets a private key. */
export function presentSecret(secret: string, actor: Actor) {
  const publicKey = publicKeyOf(secret);
  return publicKey ? { secret: publicKey, private_key: actor.tenant ? undefined : secret } : { secret };
}

/** Fills in the members that a patch of a template leaves out. */
export function mergedLegacySignature(
  inForce: DeliveryConfig["legacy_signature"],
  patch: ConfigPatch["legacy_signature"],
): unknown {
  if (!patch || typeof patch === "string") return patch;
  const headers = withoutNulls({ ...(inForce || undefined)?.headers, ...patch.headers });
  return withoutNulls({ ...inForce, ...patch, headers });
}

/** Refuses settings under which a signature could not be made, or another header would take its place. */
export function checkSigning(
  config: DeliveryConfig,
  { signing, headers, credentials }: EndpointSecrets,
): void {
  if (config.legacy_signature && isPrivateKey(signing[0]!.secret)) {
    throw invalidField(
      "config.legacy_signature",
      "A legacy signature needs a shared secret, which Ed25519 does not have. Use one of the two.",
    );
  }
  const setters = new Map<string, string>();
  const claim = (header: string, setter: string, field: string) => {
    const name = header.toLowerCase();
    const isAttribute = config.format === "cloudevents-binary" && name.startsWith("ce-");
    const isSvix = config.svix_headers && /^svix-(id|timestamp|signature)$/.test(name);
    const other = isAttribute ? "the CloudEvents format" : isSvix ? "svix_headers" : setters.get(name);
    if (other)
      throw invalidField(
        `${field}.${header}`,
        `This header is set by ${other} already. Keep one of the two.`,
      );
    setters.set(name, setter);
  };
  for (const header of Object.keys((config.legacy_signature || undefined)?.headers ?? {})) {
    if (credentials && header.toLowerCase() === "authorization")
      setters.set("authorization", "the URL's password");
    claim(header, "legacy_signature", "config.legacy_signature.headers");
  }
  for (const header of Object.keys(headers)) claim(header, "headers", "config.headers");
}
