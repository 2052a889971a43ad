import { openStores } from "@/cli/launcher/stores";
import { connect } from "@/lib/platform/database/connection";
import { Database } from "@/lib/platform/database/database";
import { hintFor } from "@/lib/platform/database/error-hints";
import { inspectSchema } from "@/lib/platform/database/schema";
import { readSettings } from "@/lib/platform/config/settings";
import { Vault } from "@/lib/platform/crypto/vault";
import { checkPartitions, checkPostgres, checkSchema } from "./database";
import { checkDisk } from "./disk";
import { fault, warning, type Check, type Finding } from "./finding";
import { checkClocks, checkMasterKeys, checkProcesses } from "./processes";
import { checkRedis } from "./redis";
import { checkMail, checkNoticeTenant, checkSettings } from "./services";

const ON_TABLES: Record<string, Check> = {
  Schema: checkSchema,
  Partitions: checkPartitions,
  Processes: checkProcesses,
  Clocks: checkClocks,
  "Master key": checkMasterKeys,
  Notices: checkNoticeTenant,
};

/** Unlike the other commands, it neither migrates nor makes partitions. */
export async function runDoctor(): Promise<void> {
  const stores = await openStores("visit");
  const settings = readSettings(stores.env);
  const db = new Database(settings.databaseUrl, 20_000);
  const patient = { settings, db, vault: new Vault(settings.secret, settings.previousSecret) };
  const run = async (checks: Record<string, Check>) => {
    for (const [subject, check] of Object.entries(checks)) {
      const failed = (error: Error) =>
        fault(`Cannot be checked (${error.message.trim()}). ${hintFor(error) ?? ""}`.trim());
      show(subject, await check(patient).catch(failed));
    }
  };
  try {
    await run({ Settings: checkSettings });
    if (stores.dataFolder) show("Disk", await checkDisk(stores.dataFolder));
    const connection = await connect(settings.databaseUrl).catch(showFault("Postgres"));
    if (connection) {
      await run({ Postgres: checkPostgres });
      const schema = await inspectSchema(connection).catch(showFault("Schema"));
      await connection.end();
      if (schema === "installed") await run(ON_TABLES);
      else if (schema)
        show("Schema", warning("The database is empty. The first process to start sets it up."));
    }
    await run({ Redis: checkRedis, Mail: checkMail });
  } finally {
    await db.close();
    await stores.stop();
  }
}

function showFault(subject: string) {
  return ({ message }: Error) => show(subject, fault(message));
}

function show(subject: string, finding: Finding | undefined): void {
  if (!finding) return;
  console.log(`${finding.level.padEnd(9)}${subject.padEnd(12)}${finding.text}`);
  if (finding.level === "fault") process.exitCode = 1;
}
