import type { Command } from "commander";
import { addCommandGroup, lazyActions, wholeNumber } from "@/cli/common/options";

export function addSourceCommands(program: Command): void {
  const run = lazyActions(() => import("@/cli/remote/sources"));
  const add = addCommandGroup(program, "sources", "publish from an outbox table, Kafka or SQS");
  add("list", "list sources with their status, lag and counts", "list").action(run("list"));
  add("get <name>", "show a source, with its credentials masked", "get shop --json > shop.json").action(
    run("get"),
  );
  add(
    "put <name> <file>",
    "create or replace a source from a JSON file, or from - for standard input",
    "put shop shop.json",
  ).action(run("put"));
  add("pause <name>", "stop reading a source", "pause shop").action(run("pause"));
  add("resume <name>", "continue reading a source", "resume shop").action(run("resume"));
  add("delete <name>", "delete a source with its rejected messages", "delete shop --yes")
    .requiredOption("--yes", "confirm the deletion, which cannot be undone")
    .action(run("remove"));
  add(
    "rejected <name> [id]",
    "list the newest rejected messages, or show one with its whole body",
    "rejected shop",
    "rejected shop rej_...",
  )
    .option("--limit <count>", "how many to list", wholeNumber, 50)
    .action(run("rejected"));
  add(
    "retry <name> [id...]",
    "publish rejected messages, and exit with 1 if any is rejected again",
    "retry shop rej_...",
    "retry shop --all",
  )
    .option("--all", "retry all of the source's rejected messages")
    .action(run("retry"));
  add("discard <name> [id...]", "delete rejected messages", "discard shop rej_...", "discard shop --all")
    .option("--all", "discard all of the source's rejected messages")
    .action(run("discard"));
}
