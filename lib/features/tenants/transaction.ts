import { HookhaulError } from "@/lib/contract/errors";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Database, Store } from "@/lib/platform/database/database";
import { isUnavailable } from "@/lib/platform/database/errors";

const MAX_QUEUED = 500;

type Change = () => Promise<unknown>;

const queues = new Map<string, Coalescer<Change, unknown>>();

/**
 * A transaction that will lock a tenant. It queues in this process, without a connection: if they waited for the
 * lock in Postgres, one tenant's transactions could take the whole pool.
 */
export async function tenantTransaction<Result>(
  db: Database,
  externalId: string,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const queue =
    queues.get(externalId) ??
    new Coalescer<Change, unknown>({
      run: async ([change]) => [await change!()],
      maxWeight: 1,
      isOutage: isUnavailable,
    });
  if (queue.backlog >= MAX_QUEUED) {
    throw new HookhaulError(
      "rate_limited",
      "Too many changes to this tenant are waiting. Send fewer requests at once.",
      { retryAfterS: 1 },
    );
  }
  queues.set(externalId, queue);
  try {
    return (await queue.submit(() => db.transaction(work))) as Result;
  } finally {
    if (queues.get(externalId)?.backlog === 0) queues.delete(externalId);
  }
}
