import { parseArgs } from "node:util";
import { exitOnStartupError } from "@/cli/common/exit";
import { buildPages, buildProcesses, buildTypes } from "./steps";

const { values } = parseArgs({ options: { "skip-pages": { type: "boolean" }, types: { type: "boolean" } } });

try {
  await buildProcesses();
  if (!values["skip-pages"]) await buildPages();
  if (values.types) await buildTypes();
} catch (error) {
  exitOnStartupError(error);
}
