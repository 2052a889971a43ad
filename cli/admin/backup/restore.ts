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

/** Never replaces a database, and leaves no database behind on failure. */
export async function restore(path: string): Promise<void> {
  const env = parseEnvironment(process.env);
  requirePrivateDatabase(env.DATABASE_URL, "pg_restore");
  const backup = await readBackup(resolve(path));
  const secret = env.HOOKHAUL_SECRET ?? backup.masterKey;
  if (!secret) {
    throw new StartupError(
      "This backup does not contain its master key: set HOOKHAUL_SECRET to the value that it had when the backup was made.",
    );
  }
  const folder = openDataFolder(env.HOOKHAUL_DATA_DIR);
  if (dataMajorVersion(folder) || !(await lockDataFolder(folder))) {
    throw new StartupError(
      `${folder} is in use or has a database: stop Hookhaul and move the folder away, or set HOOKHAUL_DATA_DIR to a new folder.`,
    );
  }

  const secrets = readOrMakeSecrets(folder);
  const program = findOrInstall(postgresProgram());
  const partial = join(folder, "restoring");
  const removePartial = () => fs.rmSync(partial, { recursive: true, force: true });
  removePartial();
  makeServerFolder(partial);
  try {
    const options = {
      program,
      folder: partial,
      port: await findFreePort(),
      password: secrets.postgresPassword,
    };
    const server = await startPostgres(options);
    try {
      const major = dataMajorVersion(partial)!;
      if (major < backup.postgres) {
        throw new StartupError(
          `The backup is of Postgres ${backup.postgres}, and this machine has ${major}: put ${backup.postgres} or later on PATH.`,
        );
      }
      await runTool(program, "pg_restore", server.url, ["--exit-on-error", "--no-owner", backup.dump]);
      await prepareRestoredDatabase(server.url, new Vault(secret, env.HOOKHAUL_SECRET_PREVIOUS));
    } finally {
      await server.stop();
    }
    if (!env.HOOKHAUL_SECRET) writeSecrets(folder, { ...secrets, masterKey: secret });
    fs.rmSync(join(folder, "postgres"), { recursive: true, force: true });
    fs.renameSync(join(partial, "postgres"), join(folder, "postgres"));
  } finally {
    removePartial();
  }
  console.log(
    `Restored the backup of ${backup.created_at} to ${folder}. Deliveries that were pending are sent when you start Hookhaul.`,
  );
}

async function readBackup(folder: string) {
  const files = backupFiles(folder);
  const damaged = (file: string) =>
    new StartupError(`${file} is damaged: copy it again, or use another backup.`);
  try {
    const metadata = manifest.safeParse(JSON.parse(fs.readFileSync(files.manifest, "utf8"))).data;
    if (!metadata) throw damaged(files.manifest);
    if ((await checksumOf(files.dump)) !== metadata.sha256) throw damaged(files.dump);
    const masterKey = fs.existsSync(files.masterKey) ? fs.readFileSync(files.masterKey, "utf8").trim() : "";
    return { ...metadata, dump: files.dump, masterKey };
  } catch (error) {
    if (error instanceof SyntaxError) throw damaged(files.manifest);
    throw explainFileError(error, `read ${folder} as a folder that \`hookhaul backup\` made`);
  }
}
