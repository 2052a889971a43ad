import { SCOPES } from "@/lib/contract/permissions";
import type { Store } from "@/lib/infra/database/database";
import type { Runtime } from "@/lib/infra/runtime";
import { issueApiKey } from "@/lib/services/access/api-key";
import { printFromDatabase } from "./database";

/** A new key, unless there is a way in already. */
export async function issueFirstAdminKey({ settings, db }: Runtime): Promise<string | undefined> {
  if (settings.adminKey || (await db.prisma.apiKey.findFirst({ where: { tenantId: null } })))
    return undefined;
  return issueAdminKey(db, "First admin key");
}

export function printAdminKey(): Promise<void> {
  return printFromDatabase(({ db }) => issueAdminKey(db, "Admin key from the command line"));
}

async function issueAdminKey(store: Store, name: string): Promise<string> {
  const { key } = await issueApiKey(store, { name, tenantId: null, scopes: SCOPES });
  return key;
}
