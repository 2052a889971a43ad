import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

const { globalSetup, teardownTimeout, expect } = base.test;

const project = (test) => ({
  ...base,
  // The first run installs programs.
  test: { expect, testTimeout: 300_000, hookTimeout: 300_000, ...test },
});

export default defineConfig({
  ...base,
  test: {
    globalSetup,
    teardownTimeout,
    maxWorkers: 3,
    projects: [
      project({ name: "deploy", include: ["tests/deploy/**/*.test.ts"] }),
      project({
        name: "pgbouncer",
        setupFiles: "tests/deploy/through-pgbouncer.ts",
        include: [
          "tests/engine/{delivery,ordering}.test.ts",
          "tests/recovery/purge.test.ts",
          "tests/retention/retention.test.ts",
          "tests/storage/migrate.test.ts",
        ],
      }),
    ],
  },
});
