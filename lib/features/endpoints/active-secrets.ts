import { conflict, notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { decryptSecrets, encryptSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import { publicKeyOf } from "@/lib/pipeline/delivery/signing/ed25519";
import type { Vault } from "@/lib/platform/crypto/vault";
import { service } from "@/lib/features/common/service";
import { algorithmOf } from "./signing";
import { changeEndpoint, findEndpoint } from "./store";

/** The last characters of a shorter secret would give too much of it away. */
const MIN_LENGTH_FOR_HINT = 20;

/** A keyed hash, because the id goes into the audit log and the secret may be guessable. */
const secretIdOf = (vault: Vault, endpointId: string, secret: string) =>
  `sec_${Buffer.from(vault.digest(`${endpointId} ${secret}`)).toString("hex", 0, 16)}`;

export const listSecrets = service(operations.endpoints.secrets, async ({ id }, { actor }, { db, vault }) => {
  const endpoint = await findEndpoint(db, actor, id);
  const { signing } = decryptSecrets(vault, endpoint);
  const data = signing
    .filter(({ secret }, index) => signing.findIndex((other) => other.secret === secret) === index)
    .filter(({ expiresAt = Infinity }) => expiresAt > Date.now())
    .map(({ secret, expiresAt }) => ({
      id: secretIdOf(vault, endpoint.id, secret),
      hint: secret.length < MIN_LENGTH_FOR_HINT ? null : (publicKeyOf(secret) ?? secret).slice(-4),
      signature_algorithm: algorithmOf(secret),
      expires_at: expiresAt === undefined ? null : new Date(expiresAt).toISOString(),
    }));
  return { data };
});

export const revokeSecret = service(
  operations.endpoints.revokeSecret,
  ({ id, secret_id }, { actor }, context) =>
    changeEndpoint(context, actor, id, async (change) => {
      const { vault } = context;
      const { endpoint } = change;
      const secrets = decryptSecrets(vault, endpoint);
      const signing = secrets.signing.filter(
        ({ secret }) => secretIdOf(vault, endpoint.id, secret) !== secret_id,
      );
      if (signing.length === secrets.signing.length) throw notFound("signing secret", secret_id);
      if (signing[0] !== secrets.signing[0]) {
        throw conflict("The current signing secret cannot be revoked. Rotate the secret first.");
      }
      await change.write({ secrets: encryptSecrets(vault, endpoint.id, { ...secrets, signing }) });
      await change.invalidateLane({ resetBreaker: true });
      await change.audit("endpoint.secret_revoked", { secret_id });
    }),
);
