import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { bundleOf, type ProcessRole } from "@/cli/launcher/processes";
import { examples } from "@/cli/common/options";

const REQUIRED_SETTINGS =
  "\nThis command needs DATABASE_URL, REDIS_URL and HOOKHAUL_SECRET. You can run any number of instances.";

const runInProcess = (role: ProcessRole) => async () => {
  await import(pathToFileURL(bundleOf(role)).href);
};

export function addRunCommands(program: Command): void {
  program
    .command("start")
    .summary("run everything")
    .description(
      "Run the web process and a worker, with a private Postgres and Redis unless their URLs are set.",
    )
    .option("--demo", "run on temporary sample data with live traffic, ignoring every setting but PORT")
    .addHelpText("after", examples("start", "start --demo"))
    .action(async ({ demo }: { demo?: true }) => {
      if (demo) await (await import("@/cli/demo/demo")).startDemo();
      else await (await import("@/cli/launcher/start")).start();
    });
  program
    .command("web")
    .description("run the API and the pages")
    .addHelpText("after", REQUIRED_SETTINGS)
    .action(runInProcess("web"));
  program
    .command("worker")
    .description("run a worker, which sends the webhooks")
    .addHelpText("after", REQUIRED_SETTINGS)
    .action(runInProcess("worker"));
}
