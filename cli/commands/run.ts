import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { bundleOf, type Role } from "@/cli/processes";
import { examples } from "@/cli/help";

const runHere = (role: Role) => async () => {
  await import(pathToFileURL(bundleOf(role)).href);
};

export function addRunCommands(program: Command): void {
  program
    .command("start")
    .summary("run everything")
    .description(
      "Run the web process and a worker, with a private Postgres and Redis unless their URLs are set.",
    )
    .option("--demo", "run on throwaway sample data with live traffic, ignoring every setting but PORT")
    .addHelpText("after", examples("start", "start --demo"))
    .action(async ({ demo }: { demo?: true }) => {
      if (demo) await (await import("@/cli/demo/demo")).startDemo();
      else await (await import("@/cli/start")).start();
    });
  program.command("web").description("run the API and the pages").action(runHere("web"));
  program.command("worker").description("run a worker, which sends the webhooks").action(runHere("worker"));
}
