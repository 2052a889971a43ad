import { limitReached } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import { deliveryConfigOf, decryptSecrets, encryptSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { service } from "@/lib/features/common/service";
import { changeEndpoint } from "./store";
import { algorithmOf, checkSigning, presentSecret, secretFrom } from "./signing";

export const readSecret = service(operations.endpoints.secret, ({ id }, { actor }, context) =>
  changeEndpoint(context, actor, id, async (change) => {
    await change.audit("endpoint.secret_read");
    const { secret } = decryptSecrets(context.vault, change.endpoint).signing[0]!;
    return {
      ...presentSecret(secret, actor),
      secret_rotated_at: change.endpoint.secretRotatedAt.toISOString(),
    };
  }),
);

export const rotateSecret = idempotentService(
  operations.endpoints.rotateSecret,
  ({ id, grace_s, secret: given, signature_algorithm }, { actor }, context, saveResult) =>
    changeEndpoint(context, actor, id, async (change) => {
      const now = Date.now();
      const secrets = decryptSecrets(context.vault, change.endpoint);
      const older = secrets.signing
        .map(({ secret, expiresAt = Infinity }) => ({
          secret,
          expiresAt: Math.min(expiresAt, now + grace_s * 1000),
        }))
        .filter(({ expiresAt }) => expiresAt > now);
      // Dropping the oldest instead would silently break a receiver that still relies on it.
      if (older.length >= LIMITS.liveSecrets) {
        throw limitReached(
          `This endpoint already has ${LIMITS.liveSecrets} active secrets. Revoke a previous secret, or wait for one to expire.`,
        );
      }
      const secret = secretFrom(
        given,
        signature_algorithm ?? (given ? null : algorithmOf(secrets.signing[0]!.secret)),
      );
      const rotated = { ...secrets, signing: [{ secret }, ...older] };
      if (signature_algorithm ?? given)
        checkSigning(deliveryConfigOf(context.settings, change.endpoint), rotated);
      await change.write({
        secrets: encryptSecrets(context.vault, change.endpoint.id, rotated),
        secretRotatedAt: new Date(now),
      });
      await change.invalidateLane({ resetBreaker: true });
      await change.audit("endpoint.secret_rotated", { grace_s, signature_algorithm });
      return saveResult(change.transaction, {
        ...presentSecret(secret, actor),
        secret_rotated_at: new Date(now).toISOString(),
      });
    }),
);
