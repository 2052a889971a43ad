/** The end of a command's help: `command.addHelpText("after", examples("tenants list --json"))`. */
export const examples = (...lines: string[]): string =>
  ["", "Examples:", ...lines.map((line) => `  hookhaul ${line}`)].join("\n");
