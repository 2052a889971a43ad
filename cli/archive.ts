import { once } from "node:events";
import { InvalidArgumentError, type Command } from "commander";
import { z } from "zod";
import { matchesType } from "@/lib/contract/type-pattern";
import { DAY_MS } from "@/lib/engine/rollups/grains";
import { Archive } from "@/lib/infra/archive/archive";
import { archiveSettings } from "@/lib/infra/archive/settings";
import { ArchiveError } from "@/lib/infra/archive/shelf";
import { parseEnvironment } from "@/lib/infra/settings";
import { StartupError } from "@/lib/infra/startup-error";
import type { ArchivedEvent } from "@/lib/jobs/retention/lines";
import { restoreEvents } from "@/lib/jobs/retention/restore";
import { printFromDatabase } from "./database";

const RESTORED_FOR_DAYS = 7;

interface Range {
  since: number;
  until?: number;
  tenant?: string;
  type?: string;
}

export function addArchiveCommands(program: Command): void {
  const archive = program.command("archive").description("read history back from HOOKHAUL_ARCHIVE");
  const command = (name: string, description: string, run: (pages: AsyncIterable<ArchivedEvent[]>) => Promise<void>) =>
    archive
      .command(name)
      .description(description)
      .requiredOption("--since <time>", "a day in UTC or a time, such as 2026-03-01 or 2026-03-01T12:00:00Z", parseTime)
      .option("--until <time>", "the end, which is left out; now unless given", parseTime)
      .option("--tenant <id>", "only this tenant's events")
      .option("--type <pattern>", "only these event types, such as order.*")
      .action(async (range: Range) => {
        try {
          await run(await eventsIn(range));
        } catch (error) {
          throw error instanceof ArchiveError ? new StartupError(error.message) : error;
        }
      });
  command("read", "print archived events as JSON Lines, oldest first; needs no database", print);
  command("restore", `put archived events back for ${RESTORED_FOR_DAYS} days, ready to be replayed`, restore);
}

function parseTime(text: string): number {
  if (z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success) return Date.parse(text);
  throw new InvalidArgumentError("Give a day such as 2026-03-01, or a time with its zone such as 2026-03-01T12:00:00Z.");
}

async function eventsIn({ since, until = Date.now(), tenant, type = "*" }: Range) {
  const settings = archiveSettings(parseEnvironment(process.env));
  if (!settings) throw new StartupError("Set HOOKHAUL_ARCHIVE to the folder or bucket that the workers archive to.");
  if (since >= until) throw new StartupError("Give a --since that is before --until, which is now unless given.");
  const archive = await Archive.open(settings);
  return (async function* () {
    for await (const lines of archive.read<ArchivedEvent>("events", since, until)) {
      const wanted = lines.filter((line) => line.tenant === (tenant ?? line.tenant) && matchesType(type, line.type));
      if (wanted.length > 0) yield wanted;
    }
  })();
}

async function print(pages: AsyncIterable<ArchivedEvent[]>): Promise<void> {
  // A reader such as `head` closes the pipe once it has enough.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") process.exit(0);
    throw error;
  });
  for await (const lines of pages) {
    const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
    if (!process.stdout.write(text)) await once(process.stdout, "drain");
  }
}

function restore(pages: AsyncIterable<ArchivedEvent[]>): Promise<void> {
  return printFromDatabase(async ({ db }) => {
    const until = new Date(Date.now() + RESTORED_FOR_DAYS * DAY_MS);
    let [found, restored] = [0, 0];
    for await (const lines of pages) {
      found += lines.length;
      restored += await restoreEvents(db, lines, until);
    }
    if (found === 0) throw new StartupError("The archive has no such events: check the range, --tenant and --type.");
    const others = restored < found ? " The others are there already, or their tenant was deleted." : "";
    return `Restored ${restored} of ${found} events, which can be replayed until ${until.toISOString()}.${others}`;
  });
}
