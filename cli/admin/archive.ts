import { once } from "node:events";
import { DAY_MS } from "@/lib/contract/durations";
import { matchesType } from "@/lib/contract/type-pattern";
import { Archive } from "@/lib/platform/archive/archive";
import { archiveSettings } from "@/lib/platform/archive/settings";
import { ArchiveError } from "@/lib/platform/archive/blob-store";
import { unregisterStoppedArchivers } from "@/lib/platform/process/process-registry";
import { explainOutage } from "@/lib/platform/database/error-hints";
import { parseEnvironment } from "@/lib/platform/config/settings";
import { StartupError } from "@/lib/platform/process/startup-error";
import { Erasures } from "@/lib/features/retention/erasures";
import type { ArchivedEvent } from "@/lib/features/retention/archive-lines";
import { restoreEvents } from "@/lib/features/retention/restore";
import { dataFolderPath } from "@/cli/launcher/data-folder";
import { printFromDatabase, withDatabase } from "./database";
import { dataMajorVersion } from "@/cli/launcher/servers/postgres";

const RESTORED_RETENTION_MS = 7 * DAY_MS;

export interface ArchiveRange {
  since: number;
  until?: number;
  tenant?: string;
  type?: string;
}

export async function printArchived(range: ArchiveRange): Promise<void> {
  // A reader such as `head` closes the pipe once it has enough.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") process.exit(0);
    throw error;
  });
  const stored = await storedErasures();
  await forEachPage(range, async (lines, erasures) => {
    const shown = stored.apply(erasures.apply(lines));
    const text = shown.map((line) => `${JSON.stringify(line)}\n`).join("");
    if (!process.stdout.write(text)) await once(process.stdout, "drain");
  });
}

/** The newest erasures may not be in the archive yet. The archive must stay readable when the database is lost. */
async function storedErasures(): Promise<Erasures> {
  const { DATABASE_URL, HOOKHAUL_DATA_DIR } = parseEnvironment(process.env);
  if (!DATABASE_URL && !dataMajorVersion(dataFolderPath(HOOKHAUL_DATA_DIR))) return new Erasures();
  try {
    return await withDatabase(({ db }) => Erasures.inDatabase(db));
  } catch (thrown) {
    const error = explainOutage(thrown);
    if (!(error instanceof StartupError)) throw error;
    console.error(`Only the erasures that have been copied to the archive are applied. ${error.message}`);
    return new Erasures();
  }
}

export function restoreArchived(range: ArchiveRange): Promise<void> {
  return printFromDatabase(async ({ db }) => {
    const until = new Date(Date.now() + RESTORED_RETENTION_MS);
    let [found, restored] = [0, 0];
    await forEachPage(range, async (lines, erasures) => {
      found += lines.length;
      // A database that was restored from a backup may lack erasures that the archive has.
      restored += await restoreEvents(db, erasures.apply(lines), until);
    });
    if (found === 0)
      throw new StartupError("The archive has no such events: check the range, --tenant and --type.");
    const others = restored < found ? " The other events already exist, or their tenant was deleted." : "";
    return `Restored ${restored} of ${found} events, which can be replayed until ${until.toISOString()}.${others}`;
  });
}

export function turnArchiveOff(): Promise<void> {
  return printFromDatabase(async ({ db }) => {
    const [running] = await unregisterStoppedArchivers(db);
    if (running)
      throw new StartupError(
        `The process ${running.name} still has HOOKHAUL_ARCHIVE. Restart the process without that setting, and run this command again.`,
      );
    return "Workers without HOOKHAUL_ARCHIVE now remove old history, and keep no copy.";
  });
}

async function forEachPage(
  range: ArchiveRange,
  onPage: (lines: ArchivedEvent[], erasures: Erasures) => Promise<void>,
): Promise<void> {
  const { since, until = Date.now(), tenant, type = "*" } = range;
  const settings = archiveSettings(parseEnvironment(process.env));
  if (!settings)
    throw new StartupError("Set HOOKHAUL_ARCHIVE to the folder or bucket that the workers archive to.");
  if (since >= until)
    throw new StartupError("Give a --since that is before --until, which is now unless given.");
  const archive = await Archive.open(settings);
  try {
    const erasures = await Erasures.inArchive(archive);
    for await (const lines of archive.read<ArchivedEvent>("events", since, until)) {
      const matching = lines.filter(
        (line) => (!tenant || line.tenant === tenant) && matchesType(type, line.type),
      );
      if (matching.length > 0) await onPage(matching, erasures);
    }
  } catch (error) {
    throw error instanceof ArchiveError ? new StartupError(error.message) : error;
  }
}
