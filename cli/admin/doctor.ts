import { openStores } from "@/cli/launcher/stores";
import { runChecks } from "@/lib/features/doctor/run-checks";
import { readSettings } from "@/lib/platform/config/settings";

export async function runDoctor(): Promise<void> {
  const stores = await openStores("attach");
  try {
    await runChecks(readSettings(stores.env), stores.dataFolder, (subject, { level, text }) => {
      console.log(`${level.padEnd(9)}${subject.padEnd(12)}${text}`);
      if (level === "fault") process.exitCode = 1;
    });
  } finally {
    await stores.stop();
  }
}
