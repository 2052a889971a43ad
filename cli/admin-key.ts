import { SCOPES } from "@/lib/contract/permissions";
import type { Store } from "@/lib/infra/database/database";
import { openRuntime } from "@/lib/infra/runtime";
import { readSettings, type Settings } from "@/lib/infra/settings";
import { issueApiKey } from "@/lib/services/access/api-key";
import { openStores } from "./stores";

/** A new key, unless there is a way in already. */
export async function issueFirstAdminKey(settings: Settings): Promise<string | undefined> {
  if (settings.adminKey) return undefined;
  return withDatabase(settings, async (store) =>
    (await store.prisma.apiKey.findFirst({ where: { tenantId: null } }))
      ? undefined
      : issueAdminKey(store, "First admin key"),
  );
}

/** Prints the key and nothing else, so that a script can capture it. */
export async function printAdminKey(): Promise<void> {
  const stores = await openStores("visit");
  try {
    const settings = readSettings(stores.env);
    console.log(
      await withDatabase(settings, (store) => issueAdminKey(store, "Admin key from the command line")),
    );
  } finally {
    await stores.stop();
  }
}

async function issueAdminKey(store: Store, name: string): Promise<string> {
  const { key } = await issueApiKey(store, { name, tenantId: null, scopes: SCOPES });
  return key;
}

async function withDatabase<Result>(settings: Settings, work: (store: Store) => Promise<Result>) {
  const runtime = await openRuntime({ ...settings, logLevel: "silent" }, "launcher");
  try {
    return await work(runtime.db);
  } finally {
    await runtime.close();
  }
}
