import { setTimeout as sleep } from "node:timers/promises";
import { loadEnvFile } from "@/cli/common/env-file";
import { exitOnStartupError } from "@/cli/common/exit";
import { stopWithParent } from "@/cli/common/signals";
import { start } from "@/cli/launcher/start";
import { buildProcesses, hashOfProcessSources } from "./steps";

// Next.js reloads the pages by itself. This rebuilds and restarts the two processes around it.
try {
  stopWithParent(process.ppid);
  loadEnvFile();
  let built = hashOfProcessSources();
  const children = await start({ dev: true });
  for (;;) {
    await sleep(500);
    try {
      const sources = hashOfProcessSources();
      if (sources === built) continue;
      built = sources;
      await buildProcesses();
      await Promise.all(children.map((child) => child.restart()));
    } catch (error) {
      console.error((error as Error).message);
    }
  }
} catch (error) {
  exitOnStartupError(error);
}
