import type { Command } from "commander";
import { examples } from "@/cli/common/options";

export function addOutboxCommands(program: Command): void {
  program
    .command("outbox")
    .description("set up a transactional outbox in your application's database")
    .command("sql")
    .description("print the SQL that creates the outbox table")
    .option("--table <name>", "the table's name, with or without a schema (default: hookhaul_outbox)")
    .addHelpText(
      "after",
      examples('outbox sql | psql "$APP_DATABASE_URL"', "outbox sql --table billing.outbox"),
    )
    .action(async ({ table }: { table?: string }) => {
      const { createTableSql } = await import("@/lib/features/sources/outbox/table");
      process.stdout.write(createTableSql(table));
    });
}
