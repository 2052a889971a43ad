import { Option, type Command } from "commander";
import { lazyActions, examples, JSON_OPTION, jsonObject, ONE_TENANT } from "@/cli/common/options";

export function addImportExportCommands(program: Command): void {
  program
    .command("import")
    .summary("add tenants and endpoints, with their secrets, from a file")
    .description(
      [
        "Add the tenants and endpoints of a file, with their current secrets. The import validates every line first,",
        "and only adds what is missing, so it is safe to run again.",
        "\n\nColumns: tenant, url, event_types, secret, and optionally tenant_name, notification_emails, description,",
        "paused, format, legacy_signature, config, filters, pins, verify_url, kind, svix and tenant_settings.",
      ].join(" "),
    )
    .argument("<file>", "CSV or JSON Lines; - reads standard input")
    .option("--dry-run", "check the file and count, but change nothing")
    .option("--ignore <list>", "columns to skip, separated by commas", (text: string) => text.split(","))
    .option("--paused", "create the endpoints paused")
    .addOption(
      new Option("--resume", "resume the file's endpoints, except those marked as paused").conflicts(
        "paused",
      ),
    )
    .option("--config <json>", "delivery settings for every endpoint, unless its row has its own", jsonObject)
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      examples(
        "import endpoints.csv --dry-run",
        `import endpoints.csv --paused --config '{"format": "raw", "legacy_signature": "stripe"}'`,
        "import endpoints.csv --resume",
      ),
    )
    .action(lazyActions(() => import("@/cli/admin/import-export/import"))("importFile"));

  program
    .command("export")
    .description("write tenants and endpoints, with their secrets, as import reads them")
    .argument("[file]", "a new file, readable only by you (default: standard output)")
    .addOption(
      new Option("--format <format>", "jsonl, unless the file's name ends in .csv").choices(["csv", "jsonl"]),
    )
    .option(...ONE_TENANT)
    .option(...JSON_OPTION)
    .addHelpText("after", examples("export endpoints.csv", "export --tenant acme"))
    .action(lazyActions(() => import("@/cli/admin/import-export/export"))("exportFile"));
}
