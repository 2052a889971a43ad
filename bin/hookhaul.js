#!/usr/bin/env node
import "./check-node.js";
import { existsSync } from "fs";

const command = new URL("../dist/cli.js", import.meta.url);
if (!existsSync(command)) {
  console.error("Hookhaul has not been built: run `npm run build` first.");
  process.exit(1);
}
import(command.href);
