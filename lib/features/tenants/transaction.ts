import { HookhaulError } from "@/lib/contract/errors";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Database, Store } from "@/lib/platform/database/database";
import { isUnavailable } from "@/lib/platform/database/errors";

const MOST_WAITING = 500;

type Change = () => Promise<unknown>;

const lines = new Map<string, Coalescer<Change, unknown>>();

/**
 * A transaction that will lock a tenant. It waits for the tenant's others here, without a connection: waiting for the
 * lock in Postgres, one tenant's burst would hold the whole pool.
 */
export async function tenantTransaction<Result>(
  db: Database,
  externalId: string,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const line =
    lines.get(externalId) ??
    new Coalescer<Change, unknown>({
      run: async ([change]) => [await change!()],
      maxWeight: 1,
      isOutage: isUnavailable,
    });
  if (line.backlog >= MOST_WAITING) {
    throw new HookhaulError(
      "rate_limited",
      "Too many changes to this tenant are waiting. Send fewer at once.",
      {
        retryAfterS: 1,
      },
    );
  }
  lines.set(externalId, line);
  try {
    return (await line.submit(() => db.transaction(work))) as Result;
  } finally {
    if (lines.get(externalId)?.backlog === 0) lines.delete(externalId);
  }
}
