import { randomBytes } from "node:crypto";
import { StartupError } from "@/lib/infra/startup-error";
import type { Vault } from "@/lib/infra/vault";
import type { Store } from "./database";

/** Ties a new database to the master key, refuses a wrong key, and gives the installation's Redis namespace. */
export async function openInstallation({ prisma }: Store, vault: Vault): Promise<string> {
  await prisma.installation.createMany({
    data: {
      id: 1,
      keyCheck: vault.seal("hookhaul", "installation"),
      namespace: randomBytes(4).toString("hex"),
    },
    skipDuplicates: true,
  });
  const { keyCheck, namespace } = await prisma.installation.findUniqueOrThrow({ where: { id: 1 } });
  if (vault.canOpen(keyCheck)) return namespace;
  throw new StartupError(
    "HOOKHAUL_SECRET is not the master key of this database: set the one it was set up with.",
  );
}
