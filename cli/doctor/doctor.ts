import { openStores } from "@/cli/stores";
import { Database, sql } from "@/lib/infra/database/database";
import { readSettings } from "@/lib/infra/settings";
import { Vault } from "@/lib/infra/vault";
import { checkPartitions, checkPostgres, checkSchema } from "./database";
import { fault, warning, type Check, type Finding } from "./finding";
import { checkClocks, checkMasterKeys, checkProcesses } from "./processes";
import { checkMail, checkNoticeTenant, checkRedis, checkSettings } from "./services";

const ON_TABLES: Record<string, Check> = {
  Schema: checkSchema,
  Partitions: checkPartitions,
  Processes: checkProcesses,
  Clocks: checkClocks,
  "Master key": checkMasterKeys,
  Notices: checkNoticeTenant,
};

/** Only reads: unlike the other commands, it neither migrates nor makes partitions. */
export async function runDoctor(): Promise<void> {
  const stores = await openStores("visit");
  const settings = readSettings(stores.env);
  const db = new Database(settings.databaseUrl, 20_000);
  const patient = { settings, db, vault: new Vault(settings.secret, settings.previousSecret) };
  const run = async (checks: Record<string, Check>) => {
    for (const [subject, check] of Object.entries(checks)) {
      const failed = ({ message }: Error) => fault(`Cannot be checked (${message.trim()}).`);
      show(subject, await check(patient).catch(failed));
    }
  };
  try {
    await run({ Settings: checkSettings, Redis: checkRedis, Mail: checkMail });
    const [ledger] = await db
      .query<{ exists: boolean }>(sql`SELECT to_regclass('_prisma_migrations') IS NOT NULL AS exists`)
      .catch(({ message }: Error) => {
        show("Postgres", fault(`No answer (${message}): check DATABASE_URL.`));
        return [];
      });
    if (!ledger) return;
    await run({ Postgres: checkPostgres });
    if (ledger.exists) await run(ON_TABLES);
    else show("Schema", warning("The database is empty. The first process to start sets it up."));
  } finally {
    await db.close();
    await stores.stop();
  }
}

function show(subject: string, finding: Finding | undefined): void {
  if (!finding) return;
  console.log(`${finding.level.padEnd(9)}${subject.padEnd(12)}${finding.text}`);
  if (finding.level === "fault") process.exitCode = 1;
}
