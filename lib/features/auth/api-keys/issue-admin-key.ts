import { ROLE_SCOPES } from "@/lib/contract/permissions";
import type { Store } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";
import { issueApiKey } from "./issue";

export async function issueAdminKey(store: Store, name: string): Promise<string> {
  const { key } = await issueApiKey(store, { name, tenantId: null, scopes: ROLE_SCOPES.admin });
  return key;
}

/** Returns undefined if an admin key already exists. */
export async function issueFirstAdminKey({ settings, db }: Runtime): Promise<string | undefined> {
  if (settings.adminKey || (await db.prisma.apiKey.findFirst({ where: { tenantId: null } })))
    return undefined;
  return issueAdminKey(db, "First admin key");
}
