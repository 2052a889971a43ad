import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { lockDataFolder, openDataFolder, readOrMakeSecrets, writeSecrets } from "@/cli/launcher/data-folder";
import { makeServerFolder } from "@/cli/launcher/servers/account";
import { findOrInstall } from "@/cli/launcher/servers/install";
import { findFreePort } from "@/cli/launcher/servers/ports";
import { dataMajorVersion, startPostgres } from "@/cli/launcher/servers/postgres";
import { postgresProgram } from "@/cli/launcher/servers/programs";
import { parseEnvironment } from "@/lib/platform/config/settings";
import { StartupError } from "@/lib/platform/process/startup-error";
import { Vault } from "@/lib/platform/crypto/vault";
import {
  checksumOf,
  explainFileError,
  backupFiles,
  manifest,
  requirePrivateDatabase,
  runTool,
} from "./folder";
import { prepareRestoredDatabase } from "@/lib/features/backups/verify";

/** Never replaces a database, and leaves none unless all went well. */
export async function restore(path: string): Promise<void> {
  const given = parseEnvironment(process.env);
  requirePrivateDatabase(given.DATABASE_URL, "pg_restore");
  const backup = await readBackup(resolve(path));
  const secret = given.HOOKHAUL_SECRET ?? backup.masterKey;
  if (!secret) {
    throw new StartupError("This backup does not hold its master key: set HOOKHAUL_SECRET as it was then.");
  }
  const folder = openDataFolder(given.HOOKHAUL_DATA_DIR);
  if (dataMajorVersion(folder) || !(await lockDataFolder(folder))) {
    throw new StartupError(
      `${folder} is in use or has a database: stop Hookhaul and move the folder away, or set HOOKHAUL_DATA_DIR to a new one.`,
    );
  }

  const secrets = readOrMakeSecrets(folder);
  const program = findOrInstall(postgresProgram());
  const draft = join(folder, "restoring");
  const discardDraft = () => fs.rmSync(draft, { recursive: true, force: true });
  discardDraft();
  makeServerFolder(draft);
  try {
    const options = {
      program,
      folder: draft,
      port: await findFreePort(),
      password: secrets.postgresPassword,
    };
    const server = await startPostgres(options);
    try {
      const major = dataMajorVersion(draft)!;
      if (major < backup.postgres) {
        throw new StartupError(
          `The backup is of Postgres ${backup.postgres}, and this machine has ${major}: put ${backup.postgres} or later on PATH.`,
        );
      }
      await runTool(program, "pg_restore", server.url, ["--exit-on-error", "--no-owner", backup.dump]);
      await prepareRestoredDatabase(server.url, new Vault(secret, given.HOOKHAUL_SECRET_PREVIOUS));
    } finally {
      await server.stop();
    }
    if (!given.HOOKHAUL_SECRET) writeSecrets(folder, { ...secrets, masterKey: secret });
    fs.rmSync(join(folder, "postgres"), { recursive: true, force: true });
    fs.renameSync(join(draft, "postgres"), join(folder, "postgres"));
  } finally {
    discardDraft();
  }
  console.log(
    `Restored the backup of ${backup.created_at} to ${folder}. What was pending then is sent once you start Hookhaul.`,
  );
}

async function readBackup(folder: string) {
  const files = backupFiles(folder);
  const damaged = (file: string) =>
    new StartupError(`${file} is damaged: copy it again, or use another backup.`);
  try {
    const facts = manifest.safeParse(JSON.parse(fs.readFileSync(files.manifest, "utf8"))).data;
    if (!facts) throw damaged(files.manifest);
    if ((await checksumOf(files.dump)) !== facts.sha256) throw damaged(files.dump);
    const masterKey = fs.existsSync(files.masterKey) ? fs.readFileSync(files.masterKey, "utf8").trim() : "";
    return { ...facts, dump: files.dump, masterKey };
  } catch (error) {
    if (error instanceof SyntaxError) throw damaged(files.manifest);
    throw explainFileError(error, `read ${folder} as a folder that \`hookhaul backup\` made`);
  }
}
