import { ROLE_SCOPES } from "@/lib/contract/permissions";
import type { Store } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";
import { issueApiKey } from "@/lib/features/auth/api-keys/issue";
import { withDatabase } from "./database";
import { print, type OutputOptions } from "@/cli/common/output";

/** A new key, unless there is a way in already. */
export async function issueFirstAdminKey({ settings, db }: Runtime): Promise<string | undefined> {
  if (settings.adminKey || (await db.prisma.apiKey.findFirst({ where: { tenantId: null } })))
    return undefined;
  return issueAdminKey(db, "First admin key");
}

export async function printAdminKey(options: OutputOptions): Promise<void> {
  const key = await withDatabase(({ db }) => issueAdminKey(db, "Admin key from the command line"));
  print(options, { key }, key);
}

async function issueAdminKey(store: Store, name: string): Promise<string> {
  const { key } = await issueApiKey(store, { name, tenantId: null, scopes: ROLE_SCOPES.admin });
  return key;
}
