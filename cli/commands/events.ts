import { InvalidArgumentError, Option, type Command } from "commander";
import {
  lazyActions,
  commaSeparated,
  CONFIG,
  examples,
  JSON_OPTION,
  ONE_TENANT,
  TENANT,
  timeOrAge,
  TYPES,
  wholeNumber,
} from "@/cli/common/options";
import type { BulkOptions } from "@/cli/remote/replay";

const ENDPOINT = ["--endpoint <id>", "filter by endpoint"] as const;
const TYPE = ["--type <type>", "filter by event type"] as const;
const SINCE = [
  "--since <time>",
  "from this RFC 3339 time, or an age such as 30m, 2h or 7d",
  timeOrAge,
] as const;

function httpUrl(text: string): string {
  const url = text.includes("://") ? text : `http://${text}`;
  if (/^https?:\/\/[^/]*[^/\d]/i.test(url) && URL.canParse(url)) return url;
  throw new InvalidArgumentError("Give a URL such as http://localhost:4000/hooks.");
}

export function addEventCommands(program: Command): void {
  program
    .command("publish")
    .description("publish an event, or a file of them")
    .argument("[type]", "the event's type")
    .argument("[data]", "the JSON payload, which is sent byte for byte; - reads standard input")
    .option(...TENANT)
    .option("--idempotency-key <key>", "a key that makes the command safe to retry")
    .option("--ordering-key <key>", "events with the same key arrive in order")
    .addOption(
      new Option(
        "--file <path>",
        "JSON Lines, each line an event as the API takes it; - reads standard input",
      ).conflicts(["idempotencyKey", "orderingKey"]),
    )
    .option("--from-line <number>", "skip the lines before this line number", wholeNumber)
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      examples(`publish payment.completed '{"amount": 4999}' --tenant acme`, "publish --file events.jsonl"),
    )
    .action(
      async (
        type: string | undefined,
        data: string | undefined,
        options: { file?: string; fromLine?: number; json?: true },
        command: Command,
      ) => {
        const { publishFile, publishOne } = await import("@/cli/remote/publish");
        if (options.file && !type) return publishFile(options.file, options);
        if (type && data && !options.file && !options.fromLine) return publishOne(type, data, options);
        command.error("error: give either a type and its data, or --file");
      },
    );

  program
    .command("deliveries")
    .description("list the newest deliveries, or follow them")
    .option("-f, --follow", "keep printing new and updated deliveries")
    .option(...ONE_TENANT)
    .option(...ENDPOINT)
    .option("--event <id>", "filter by event")
    .option(...TYPE)
    .addOption(
      new Option("--status <status>", "filter by status").choices([
        "pending",
        "delivered",
        "dead_lettered",
        "cancelled",
      ]),
    )
    .option(...SINCE)
    .option("--limit <count>", "how many to list", wholeNumber, 20)
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      examples("deliveries --tenant acme --follow", "deliveries --status dead_lettered --since 2h"),
    )
    .action(lazyActions(() => import("@/cli/remote/deliveries"))("showDeliveries"));

  program
    .command("replay")
    .description("send one delivery again, or a tenant's dead letters")
    .argument("[delivery]", "a delivery's id")
    .option(...TENANT)
    .option(...SINCE)
    .option("--until <time>", "before this time or age", timeOrAge)
    .option(...ENDPOINT)
    .option(...TYPE)
    .option("--include <list>", "any of dead_lettered (the default), delivered and backfill", commaSeparated)
    .option("--dry-run", "count the deliveries without replaying them")
    .option(...JSON_OPTION)
    .addHelpText("after", examples("replay dlv_...", "replay --tenant acme --since 2h --dry-run"))
    .action(async (id: string | undefined, options: BulkOptions, command: Command) => {
      const { replayMany, replayOne } = await import("@/cli/remote/replay");
      if (id && Object.keys(options).every((name) => name === "json")) return replayOne(id, options);
      if (!id && options.since) return replayMany(options);
      command.error("error: give either a delivery's id alone, or --since");
    });

  program
    .command("dismiss")
    .description("remove dead letters from the dead-letter queue without sending them")
    .argument("<delivery...>", "the ids of the deliveries")
    .option(...JSON_OPTION)
    .addHelpText("after", examples("dismiss dlv_..."))
    .action(lazyActions(() => import("@/cli/remote/deliveries"))("dismissDeliveries"));

  program
    .command("listen")
    .summary("forward a tenant's live webhooks to this machine")
    .description(
      "Forward a tenant's live webhooks to this machine without a tunnel. The command adds a pull endpoint, and removes it on exit. With --endpoint, it uses a pull endpoint that exists, and a pull key is enough.",
    )
    .addOption(
      new Option("--endpoint <id>", "listen on this pull endpoint instead of adding one").conflicts([
        "tenant",
        "types",
        "secret",
        "config",
      ]),
    )
    .option("--forward-to <url>", "POST each webhook to this URL instead of printing it", httpUrl)
    .option(...TENANT)
    .option(...TYPES, ["*"])
    .option("--secret <secret>", "the signing secret, to keep it the same between runs")
    .option(...CONFIG)
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      examples(
        "listen --forward-to http://localhost:4000/hooks",
        "listen --tenant acme --types 'payment.*'",
        "listen --endpoint ep_...",
      ),
    )
    .action(lazyActions(() => import("@/cli/remote/listen"))("listen"));
}
