import { Command, Option } from "commander";
import { description, version } from "@/package.json";
import { addAdminCommands } from "./commands/admin";
import { addArchiveCommands } from "./commands/archive";
import { addRunCommands } from "./commands/run";
import { loadEnvFile } from "./env-file";
import { exitOnStartupError } from "./exit";
import { stopWithParent } from "./signals";

const program = new Command("hookhaul")
  .description(`${description}.\nSettings come from the environment, then from ./.env.`)
  .version(version)
  .addOption(new Option("--parent <pid>", "stop when this process has gone").argParser(Number).hideHelp())
  .hook("preAction", (_program, command) => {
    const { parent } = program.opts<{ parent?: number }>();
    if (parent) stopWithParent(parent);
    if (!command.opts().demo) loadEnvFile();
  });

// A file in commands/ only describes its commands. Its actions import their code, so that none pays for another's.
program.commandsGroup("Running:");
addRunCommands(program);

program.commandsGroup("On the database, whether or not Hookhaul is running:");
addAdminCommands(program);
addArchiveCommands(program);

await program.parseAsync().catch(exitOnStartupError);
