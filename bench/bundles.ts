import { join } from "node:path";
import { build } from "esbuild";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import { BUNDLING } from "@/scripts/bundle";

const ENTRY_POINTS = {
  receiver: "bench/receiver/process.ts",
  profiler: "bench/profile/agent.ts",
  "plain-web": "bench/senders/plain/web.ts",
  "plain-worker": "bench/senders/plain/worker.ts",
};
const FOLDER = join(PACKAGE_ROOT, "test-results", "bench");

export const bundleOf = (name: keyof typeof ENTRY_POINTS) => join(FOLDER, `${name}.js`);

/** Builds the benchmark's own processes the way the product's are built. */
export async function buildBundles(): Promise<void> {
  await build({ ...BUNDLING, entryPoints: ENTRY_POINTS, outdir: FOLDER });
}
