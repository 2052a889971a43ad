import { Command, type ParseOptionsResult } from "commander";

/** Every option but -h and -V starts with two dashes, so a word such as the tenant id -NxA1bc is an argument. */
export class HookhaulCommand extends Command {
  override createCommand(name?: string): Command {
    return new HookhaulCommand(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(args);
    if (this.commands.length > 0 || unknown.some((word) => /^--|^-.$/.test(word)))
      return { operands, unknown };
    return { operands: [...operands, ...unknown], unknown: [] };
  }
}
