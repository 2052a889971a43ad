import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach } from "vitest";

const LONGEST_WAIT_MS = 600_000;

/** The SLA report goes by the month in UTC, so a test that could run into the next one waits for it to begin. */
export function keepWithinOneMonth() {
  beforeEach(async ({ task }) => {
    const now = new Date();
    const monthEnd = Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1);
    if (monthEnd - now > task.timeout) return;
    while (Date.now() < monthEnd) await sleep(100);
  }, LONGEST_WAIT_MS);
}
