import { InvalidArgumentError, type Command } from "commander";
import type { Selection } from "@/lib/contract/schemas/selection";
import { FieldOption, timeOrAge } from "./options";

type Field = keyof Selection;

const OPTIONS: Record<Field, [flags: string, description: string, parse?: (text: string) => string]> = {
  tenant: ["--tenant <id>", "only this tenant"],
  endpoint_id: ["--endpoint <id>", "only this endpoint"],
  event_type: ["--type <type>", "only this event type, or a prefix such as 'payment.*'"],
  tag: ["--tag <tag>", "only events with this tag"],
  since: ["--since <time>", "from this RFC 3339 time, or an age such as 30m, 2h or 7d", timeOrAge],
  until: ["--until <time>", "before this time or age", timeOrAge],
  cause: ["--cause <cause>", "only dead letters with this cause, such as http_503"],
};

export const SELECTION = Object.keys(OPTIONS) as Field[];

/** Only dead letters have a cause. */
export const PENDING_SELECTION = SELECTION.filter((field) => field !== "cause");

export const ALL_TENANTS = ["--all-tenants", "confirm that this applies to every tenant"] as const;

export function addSelection(command: Command, ...fields: Field[]): Command {
  for (const field of fields) {
    const [flags, description, parse = String] = OPTIONS[field];
    // Otherwise the last value would win, and the command would silently leave out the others.
    const once = (text: string, previous?: string) => {
      if (previous === undefined) return parse(text);
      throw new InvalidArgumentError("Give this option only once.");
    };
    command.addOption(new FieldOption(field, flags, description).argParser(once));
  }
  return command;
}

export const selectionOf = (options: Selection): Selection =>
  Object.fromEntries(Object.entries(options).filter(([name]) => name in OPTIONS));
