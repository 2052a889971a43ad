import { LRUCache } from "lru-cache";
import { HookhaulError } from "@/lib/contract/errors";
import { isTimeout, runWithTimeLimit } from "@/lib/platform/async/time-limit";

const LONGEST_RUN_MS = 250;
/** A tenant's previews take at most one part in this many of a process's time, after a short burst. */
const SHARE = 10;
const BURST_MS = 4000;

const paidOffAt = new LRUCache<number, number>({ max: 10_000 });

/** Runs `work` and gives whether it ended in time. A regex cannot be asked to stop halfway through a long string. */
export function runWithPreviewTimeLimit(tenantId: number, work: () => void): boolean {
  const startedAt = performance.now();
  const owedUntil = Math.max(paidOffAt.get(tenantId) ?? 0, startedAt);
  if (owedUntil - startedAt > BURST_MS) {
    const retryAfterS = Math.ceil((owedUntil - startedAt - BURST_MS) / 1000);
    const detail = `Previews have taken too much time. Try again in ${retryAfterS} s, with a simpler filter.`;
    throw new HookhaulError("rate_limited", detail, { retryAfterS });
  }
  try {
    runWithTimeLimit(LONGEST_RUN_MS, work);
    return true;
  } catch (error) {
    if (isTimeout(error)) return false;
    throw error;
  } finally {
    paidOffAt.set(tenantId, owedUntil + (performance.now() - startedAt) * SHARE);
  }
}
