import { namesOf, runningProcesses, SILENT_AFTER_S } from "@/lib/infra/database/processes";
import { countSealed, resealAll } from "@/lib/infra/database/sealed";
import type { Runtime } from "@/lib/infra/runtime";
import { StartupError } from "@/lib/infra/startup-error";
import { printFromDatabase } from "./database";

export const printReseal = () => printFromDatabase(reseal);

async function reseal({ db, vault }: Runtime): Promise<string> {
  const [current, previous] = vault.keyIds;
  if (!previous || previous === current) {
    throw new StartupError(
      "Set HOOKHAUL_SECRET to the new master key, and HOOKHAUL_SECRET_PREVIOUS to the one that it replaces.",
    );
  }
  const behind = (await runningProcesses(db)).filter(({ keyIds }) => keyIds[0] !== current);
  if (behind.length > 0) {
    throw new StartupError(
      `Nothing was changed, since these run with another HOOKHAUL_SECRET: ${namesOf(behind)}. ` +
        `Restart them with the new one. One that has crashed stays listed for ${SILENT_AFTER_S} seconds.`,
    );
  }
  const done = `Values encrypted again: ${await resealAll(db, vault, previous)}.`;
  if ((await countSealed(db)).size === 1) return `${done} HOOKHAUL_SECRET_PREVIOUS can now be removed.`;
  throw new StartupError(
    `${done} Some are still under another key: keep HOOKHAUL_SECRET_PREVIOUS, and run \`hookhaul doctor\`.`,
  );
}
