import { randomBytes } from "node:crypto";
import { StartupError } from "@/lib/platform/process/startup-error";
import type { Vault } from "@/lib/platform/crypto/vault";
import type { Store } from "./database";

/** Ties a new database to the master key, rejects a wrong key, and returns the installation's Redis namespace. */
export async function openInstallation(store: Store, vault: Vault): Promise<string> {
  await store.prisma.installation.createMany({
    data: {
      id: 1,
      keyCheck: vault.encrypt(randomBytes(32).toString("hex"), "installation"),
      namespace: randomBytes(4).toString("hex"),
    },
    skipDuplicates: true,
  });
  const { keyCheck, namespace } = await checkMasterKey(store, vault);
  vault.digestKey = vault.decrypt(keyCheck, "installation");
  return namespace;
}

/** Names its columns, since a backup may be of an earlier schema. */
export async function checkMasterKey({ prisma }: Store, vault: Vault) {
  const select = { keyCheck: true, namespace: true };
  const installation = await prisma.installation.findUniqueOrThrow({ where: { id: 1 }, select });
  if (vault.canDecrypt(installation.keyCheck)) return installation;
  throw new StartupError(
    "HOOKHAUL_SECRET is not the master key of this database: set the correct key, or during a rotation also HOOKHAUL_SECRET_PREVIOUS.",
  );
}
