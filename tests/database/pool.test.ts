import dns from "node:dns";
import { expect, onTestFinished, test, vi } from "vitest";
import { findFreePort } from "@/cli/launcher/servers/ports";
import { isUnavailable } from "@/lib/platform/database/errors";
import { createPool } from "@/lib/platform/database/pool";

async function failureAt(url) {
  const pool = createPool(url, { size: 1, timeoutMs: 30_000 });
  onTestFinished(() => pool.end());
  const error = await pool.query("SELECT 1").catch((error) => error);
  return { isOutage: isUnavailable(error), reason: error.message };
}

test("a Unix socket that has gone is an outage", async () => {
  expect(await failureAt(`postgresql://u@/db?host=${import.meta.dirname}`)).toEqual({
    isOutage: true,
    reason: expect.stringContaining("ENOENT"),
  });
});

test("an outage has a reason when the host has several addresses", async () => {
  const addresses = ["127.0.0.2", "127.0.0.1"].map((address) => ({ address, family: 4 }));
  const port = await findFreePort();
  const lookup = vi.spyOn(dns, "lookup").mockImplementation((_name, _options, done) => done(null, addresses));
  onTestFinished(() => lookup.mockRestore());
  expect(await failureAt(`postgresql://u@localhost:${port}/db`)).toEqual({
    isOutage: true,
    reason: expect.stringMatching(/^E[A-Z]+$/),
  });
});
