import { hash, randomBytes } from "node:crypto";
import { newUuid } from "@/lib/contract/ids";
import type { Scope } from "@/lib/contract/permissions";
import type { Store } from "@/lib/infra/database/database";

/** A fast hash is enough, since a key is random and long. */
export const hashKey = (key: string) => hash("sha256", key, "buffer") as Buffer<ArrayBuffer>;

/** Stores a new key's hash. The key itself exists only in what this returns. */
export async function issueApiKey(
  { prisma }: Store,
  { name, tenantId, scopes }: { name: string; tenantId: number | null; scopes: readonly Scope[] },
) {
  const key = `hh_${randomBytes(24).toString("hex")}`;
  const row = await prisma.apiKey.create({
    data: { id: newUuid(), name, tenantId, scopes: [...scopes], hash: hashKey(key), hint: key.slice(-4) },
  });
  return { ...row, key };
}
