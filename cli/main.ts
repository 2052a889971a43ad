import { pathToFileURL } from "node:url";
import { Command, Option } from "commander";
import { description, version } from "@/package.json";
import { printAdminKey } from "./admin-key";
import { startDemo } from "./demo/demo";
import { loadEnvFile } from "./env-file";
import { exitOnStartupError } from "./exit";
import { bundleOf, type Role } from "./processes";
import { stopWithParent } from "./signals";
import { start } from "./start";
import { printInvitation, printResetLink } from "./users";

const runHere = (role: Role) => async () => {
  await import(pathToFileURL(bundleOf(role)).href);
};

const program = new Command("hookhaul")
  .description(`${description}.\nSettings come from the environment, then from ./.env.`)
  .version(version)
  .addOption(new Option("--parent <pid>", "stop when this process has gone").argParser(Number).hideHelp())
  .hook("preAction", (_program, command) => {
    const { parent } = program.opts<{ parent?: number }>();
    if (parent) stopWithParent(parent);
    if (!command.opts().demo) loadEnvFile();
  });

program
  .command("start")
  .description(
    "run the web process and a worker, with a private Postgres and Redis unless their URLs are set",
  )
  .option("--demo", "run on throwaway sample data with live traffic, ignoring every setting but PORT")
  .action(async ({ demo }: { demo?: true }) => void (await (demo ? startDemo() : start())));
program.command("web").description("run the API and the pages").action(runHere("web"));
program.command("worker").description("run a worker, which sends the webhooks").action(runHere("worker"));
program.command("admin-key").description("print a new API key with every scope").action(printAdminKey);
program
  .command("invite <email>")
  .description("print an invitation for a new user")
  .option("--tenant <id>", "the user's tenant; leave it out for an admin user")
  .option("--role <role>", "viewer, member, owner, support or admin; owner or admin unless given")
  .action(printInvitation);
program
  .command("reset-link <email>")
  .description("print a link that sets a user's password")
  .option("--tenant <id>", "the user's tenant; leave it out for an admin user")
  .action(printResetLink);

await program.parseAsync().catch(exitOnStartupError);
