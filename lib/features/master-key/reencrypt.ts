import {
  formatProcessNames,
  runningProcesses,
  HEARTBEAT_TIMEOUT_S,
} from "@/lib/platform/process/process-registry";
import { countEncryptedByKey, reencryptAll } from "@/lib/platform/crypto/encrypted-columns";
import type { Runtime } from "@/lib/platform/process/runtime";
import { StartupError } from "@/lib/platform/process/startup-error";

/** Re-encrypts stored secrets with the current master key, and returns a summary for the operator. */
export async function reencryptSecrets({ db, vault }: Runtime): Promise<string> {
  const [current, previous] = vault.keyIds;
  if (!previous || previous === current) {
    throw new StartupError(
      "Set HOOKHAUL_SECRET to the new master key, and HOOKHAUL_SECRET_PREVIOUS to the old key.",
    );
  }
  const outdated = (await runningProcesses(db)).filter(({ keyIds }) => keyIds[0] !== current);
  if (outdated.length > 0) {
    throw new StartupError(
      `Nothing was changed, because these processes use a different HOOKHAUL_SECRET: ${formatProcessNames(outdated)}. ` +
        `Restart them with the new key. A crashed process stays registered for ${HEARTBEAT_TIMEOUT_S} seconds.`,
    );
  }
  const done = `Values re-encrypted: ${await reencryptAll(db, vault, previous)}.`;
  if ((await countEncryptedByKey(db)).size === 1)
    return `${done} HOOKHAUL_SECRET_PREVIOUS can now be removed.`;
  throw new StartupError(
    `${done} Some values are still encrypted with another key: keep HOOKHAUL_SECRET_PREVIOUS, and run \`hookhaul doctor\`.`,
  );
}
