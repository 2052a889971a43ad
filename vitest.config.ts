import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** `npm run test:slow` runs these. */
export const SLOW_TESTS = ["tests/{bench,brokers,browser,chaos,clients,deploy,faults,launcher}/**/*.test.ts"];

export default defineConfig({
  envDir: false,
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    include: ["tests/**/*.test.ts"],
    exclude: SLOW_TESTS,
    globalSetup: ["tests/harness/global-setup.ts", "tests/harness/shared-product.ts"],
    // Loading the modules again for each file would take longer than most files' tests.
    isolate: false,
    // More than two cores can run, since the tests spend much of their time waiting.
    maxWorkers: 4,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    teardownTimeout: 30_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
