import { newUuid } from "@/lib/contract/ids";
import type { Scope } from "@/lib/contract/permissions";
import type { Store } from "@/lib/platform/database/database";
import { hashToken, newToken } from "@/lib/features/auth/tokens";

/** Only the hash is stored, so the key cannot be read again. */
export async function issueApiKey(
  { prisma }: Store,
  {
    scopes,
    ...fields
  }: { name: string; tenantId: number | null; scopes: readonly Scope[]; endpointId?: string },
) {
  const key = newToken("apiKey");
  const row = await prisma.apiKey.create({
    data: { id: newUuid(), ...fields, scopes: [...scopes], hash: hashToken(key), hint: key.slice(-4) },
  });
  return { ...row, key };
}
