import { withDatabase } from "./database";
import { print, type OutputOptions } from "@/cli/common/output";

export async function migrateDatabase(options: OutputOptions): Promise<void> {
  // Opening a runtime migrates, and checks the master key.
  await withDatabase(async () => print(options, { migrated: true }, "The database is up to date."), "create");
}
