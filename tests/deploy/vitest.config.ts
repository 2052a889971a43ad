import { defineConfig } from "vitest/config";
import base from "../../vitest.config";

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["tests/deploy/**/*.test.ts"],
    exclude: [],
    maxWorkers: 2,
    // The first run installs programs.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
