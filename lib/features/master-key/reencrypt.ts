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
      "Set HOOKHAUL_SECRET to the new master key, and HOOKHAUL_SECRET_PREVIOUS to the one that it replaces.",
    );
  }
  const behind = (await runningProcesses(db)).filter(({ keyIds }) => keyIds[0] !== current);
  if (behind.length > 0) {
    throw new StartupError(
      `Nothing was changed, since these run with another HOOKHAUL_SECRET: ${formatProcessNames(behind)}. ` +
        `Restart them with the new one. One that has crashed stays listed for ${HEARTBEAT_TIMEOUT_S} seconds.`,
    );
  }
  const done = `Values encrypted again: ${await reencryptAll(db, vault, previous)}.`;
  if ((await countEncryptedByKey(db)).size === 1)
    return `${done} HOOKHAUL_SECRET_PREVIOUS can now be removed.`;
  throw new StartupError(
    `${done} Some are still under another key: keep HOOKHAUL_SECRET_PREVIOUS, and run \`hookhaul doctor\`.`,
  );
}
