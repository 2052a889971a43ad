import { join } from "node:path";

export const CHEAP_SCRYPT = {
  NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "cheap-scrypt.cjs"))}`,
};
