import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The same from source and from a bundle, since a package can resolve its own name. */
export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve("hookhaul/package.json"));
