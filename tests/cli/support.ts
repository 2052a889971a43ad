import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Stripe from "stripe";
import { BIN, run, scratchFolder } from "@/tests/launcher/launch";

/** The built command in a folder of its own, with the settings of a running Hookhaul. */
export function terminalFor({ hookhaul }, env = {}) {
  const folder = scratchFolder();
  const settings = {
    ...hookhaul.settings,
    HOOKHAUL_URL: hookhaul.url,
    HOOKHAUL_KEY: hookhaul.adminKey,
    ...env,
  };
  const start = (...args) => run(folder, [process.execPath, BIN, ...args], settings);
  return {
    folder,
    start,
    run: (...args) => start(...args).ended,
    write: (name, text) => writeFileSync(join(folder, name), text),
    /** The objects that a successful command prints. */
    async json(...args) {
      const { code, stdout, stderr } = await start(...args, "--json").ended;
      if (code !== 0) throw new Error(`Exit code ${code}: ${stderr}`);
      return jsonLines(stdout);
    },
  };
}

export const jsonLines = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export const AS_STRIPE = ["--config", '{"format": "raw", "legacy_signature": "stripe"}'];

export const verifiedByStripe = ({ body, headers }, secret) =>
  Stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret);
