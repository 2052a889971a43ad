import { parseArgs } from "node:util";
import { exitOnStartupError } from "@/cli/exit";
import { buildPages, buildProcesses } from "./steps";

const { values } = parseArgs({ options: { "skip-pages": { type: "boolean" } } });

try {
  await buildProcesses();
  if (!values["skip-pages"]) await buildPages();
} catch (error) {
  exitOnStartupError(error);
}
