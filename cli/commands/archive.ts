import { InvalidArgumentError, type Command } from "commander";
import { z } from "zod";
import type { ArchiveRange } from "@/cli/admin/archive";

export function addArchiveCommands(program: Command): void {
  const archive = program
    .command("archive")
    .description("read or restore history from HOOKHAUL_ARCHIVE, or turn archiving off");
  const onRange = (name: string) =>
    archive
      .command(name)
      .requiredOption(
        "--since <time>",
        "a day in UTC or a time, such as 2026-03-01 or 2026-03-01T12:00:00Z",
        parseTime,
      )
      .option("--until <time>", "the end of the range, exclusive (default: now)", parseTime)
      .option("--tenant <id>", "only this tenant's events")
      .option("--type <pattern>", "only these event types, such as order.*");
  onRange("read")
    .description(
      "print archived events as JSON Lines, oldest first and without what was erased; also works with no database",
    )
    .action(async (range: ArchiveRange) => (await import("@/cli/admin/archive")).printArchived(range));
  onRange("restore")
    .description("put archived events back in the log for a week, ready to be replayed")
    .action(async (range: ArchiveRange) => (await import("@/cli/admin/archive")).restoreArchived(range));
  archive
    .command("off")
    .description("delete expired history without archiving it; first unset HOOKHAUL_ARCHIVE everywhere")
    .action(async () => (await import("@/cli/admin/archive")).turnArchiveOff());
}

function parseTime(text: string): number {
  if (z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success)
    return Date.parse(text);
  throw new InvalidArgumentError(
    "Give a day such as 2026-03-01, or a time with its zone such as 2026-03-01T12:00:00Z.",
  );
}
