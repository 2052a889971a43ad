import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import type { z } from "zod";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { dataMajorVersion } from "@/cli/launcher/servers/postgres";
import { postgresProgram } from "@/cli/launcher/servers/programs";
import { openStores } from "@/cli/launcher/stores";
import { parseEnvironment, readSettings, type Settings } from "@/lib/platform/config/settings";
import { StartupError } from "@/lib/platform/process/startup-error";
import { Vault } from "@/lib/platform/crypto/vault";
import { version } from "@/package.json";
import {
  checksumOf,
  explainFileError,
  backupFiles,
  type manifest,
  requirePrivateDatabase,
  runTool,
} from "./folder";
import { verifyBackupSource } from "@/lib/features/backups/verify";

const PRIVATE_FILE = { mode: 0o600, flush: true };

/** Does not migrate, so that a backup made just before an upgrade works with the previous version. */
export async function backUp(path: string): Promise<void> {
  const env = parseEnvironment(process.env);
  requirePrivateDatabase(env.DATABASE_URL, "pg_dump");
  const target = resolve(path);
  if (fs.existsSync(target)) throw new StartupError(`${target} exists already: name a new folder.`);

  const includesKey = !env.HOOKHAUL_SECRET;
  const stores = await openStores("attach");
  let partial;
  try {
    fs.mkdirSync(dirname(target), { recursive: true });
    // The folder gets its final name only once the backup is complete.
    partial = fs.mkdtempSync(`${target}.unfinished-`);
    await write(partial, readSettings(stores.env), dataMajorVersion(stores.dataFolder!)!, includesKey);
    fs.renameSync(partial, target);
  } catch (error) {
    if (partial) fs.rmSync(partial, { recursive: true, force: true });
    throw explainFileError(error, `write the backup ${target}`);
  } finally {
    await stores.stop();
  }
  console.log(
    includesKey
      ? `Backed up to ${target}. The backup contains the master key, so protect it like the data folder.`
      : `Backed up to ${target}. The backup does not contain HOOKHAUL_SECRET, which a restore needs.`,
  );
}

async function write(folder: string, settings: Settings, postgres: number, includesKey: boolean) {
  const { databaseUrl, secret, previousSecret } = settings;
  await verifyBackupSource(databaseUrl, new Vault(secret, previousSecret));

  const files = backupFiles(folder);
  const created_at = new Date().toISOString();
  fs.writeFileSync(files.dump, "", PRIVATE_FILE);
  await runTool(findOrInstall(postgresProgram(postgres)), "pg_dump", databaseUrl, [
    "--format=custom",
    "--exclude-table-data=processes",
    `--file=${files.dump}`,
  ]);
  if (includesKey) fs.writeFileSync(files.masterKey, `${secret}\n`, PRIVATE_FILE);
  const sha256 = await checksumOf(files.dump);
  const metadata: z.infer<typeof manifest> = { created_at, hookhaul: version, postgres, sha256 };
  fs.writeFileSync(files.manifest, `${JSON.stringify(metadata, null, 2)}\n`, PRIVATE_FILE);
}
