import { Option } from "commander";
import { description, version } from "@/package.json";
import { HookhaulCommand } from "./common/command";
import { addAdminCommands } from "./commands/admin";
import { addArchiveCommands } from "./commands/archive";
import { addDeliveryCommands } from "./commands/deliveries";
import { addEventTypeCommands } from "./commands/event-types";
import { addEventCommands } from "./commands/events";
import { addEndpointCommands, addKeyCommands, addTenantCommands } from "./commands/resources";
import { addOutboxCommands } from "./commands/outbox";
import { addReportCommands } from "./commands/reports";
import { addRunCommands } from "./commands/run";
import { addSourceCommands } from "./commands/sources";
import { addImportExportCommands } from "./commands/import-export";
import { addMaintenanceCommands } from "./commands/maintenance";
import { exitOnFailure } from "./common/exit";
import { examples } from "./common/options";
import { stopWithParent } from "./common/signals";

const program = new HookhaulCommand("hookhaul")
  .description(`${description}.\nSettings come from the environment, then from ./.env.`)
  .version(version)
  // Otherwise a tenant id that starts with -V would print the version.
  .enablePositionalOptions()
  .addHelpText(
    "after",
    examples("start --demo", `publish payment.completed '{"amount": 4999}' --tenant acme`, "listen --help"),
  )
  .addOption(new Option("--parent <pid>", "stop when this process exits").argParser(Number).hideHelp())
  .helpCommand(false)
  .exitOverride()
  .showHelpAfterError("Add --help for the options and examples.")
  .hook("preAction", async (_program, command) => {
    const { parent } = program.opts<{ parent?: number }>();
    if (parent) stopWithParent(parent);
    if (!command.opts().demo) (await import("./common/env-file")).loadEnvFile();
  });

// Files in commands/ only declare commands. Actions import their code lazily, to keep startup fast.
program.commandsGroup("Running:");
addRunCommands(program);

program.commandsGroup("Through the API, at HOOKHAUL_URL with HOOKHAUL_KEY:");
addTenantCommands(program);
addEndpointCommands(program);
addKeyCommands(program);
addSourceCommands(program);
addEventTypeCommands(program);
addEventCommands(program);
addDeliveryCommands(program);
addReportCommands(program);

program.commandsGroup("On the database, whether or not Hookhaul is running:");
addAdminCommands(program);
addImportExportCommands(program);
addArchiveCommands(program);
addMaintenanceCommands(program);

program.commandsGroup("For your application:");
addOutboxCommands(program);

await program.parseAsync().catch(exitOnFailure);
