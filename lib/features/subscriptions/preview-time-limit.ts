import { LRUCache } from "lru-cache";
import { HookhaulError } from "@/lib/contract/errors";
import { isTimeout, runWithTimeLimit } from "@/lib/platform/async/time-limit";

const TIMEOUT_MS = 250;
/** A tenant's previews use at most a tenth of a process's time, after a short burst. */
const COST_FACTOR = 10;
const BURST_MS = 4000;

const bucketEmptyAt = new LRUCache<number, number>({ max: 10_000 });

/** Returns whether `work` finished in time. Only a hard timeout can stop a regex in the middle of a long string. */
export function runWithPreviewTimeLimit(tenantId: number, work: () => void): boolean {
  const startedAt = performance.now();
  const emptyAt = Math.max(bucketEmptyAt.get(tenantId) ?? 0, startedAt);
  if (emptyAt - startedAt > BURST_MS) {
    const retryAfterS = Math.ceil((emptyAt - startedAt - BURST_MS) / 1000);
    const detail = `Previews have taken too much time. Try again in ${retryAfterS} s, with a simpler filter.`;
    throw new HookhaulError("rate_limited", detail, { retryAfterS });
  }
  try {
    runWithTimeLimit(TIMEOUT_MS, work);
    return true;
  } catch (error) {
    if (isTimeout(error)) return false;
    throw error;
  } finally {
    bucketEmptyAt.set(tenantId, emptyAt + (performance.now() - startedAt) * COST_FACTOR);
  }
}
