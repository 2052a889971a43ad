// Runs before anything is installed and on any Node.js with modules, so it uses only old syntax.
import { readFileSync } from "fs";

const { engines } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const oldest = engines.node.replace(">=", "");

if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
  console.error(`Hookhaul needs Node.js ${oldest} or later, and this is ${process.versions.node}.`);
  process.exit(1);
}
