import { conflict, notFound } from "@/lib/contract/errors";
import type { InputOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { deliveryConfigOf } from "@/lib/pipeline/delivery/endpoint-config";
import { signLeasedDeliveries } from "@/lib/pipeline/pull/sign-deliveries";
import { lockEndpoint, type LockedEndpoint } from "@/lib/pipeline/pull/lock-endpoint";
import type { PullRuntime } from "@/lib/pipeline/pull/end-leases";
import { releasePullLeases, matchesLeases } from "@/lib/pipeline/pull/sql/pull-leases";
import { leaseDeliveries } from "@/lib/pipeline/pull/lease-deliveries";
import { sql } from "@/lib/platform/database/database";
import { MAX_TRANSFORMATION_MS } from "@/lib/platform/sandbox/transformer";
import { service } from "@/lib/features/common/service";
import { findPullLane } from "./find-lane";

const RECORD_PULL_INTERVAL_MS = 10_000;
/** How long a pull keeps polling without waiting, while it finds only deliveries that it cannot return. */
const MAX_CLEANUP_MS = 2000;

type Input = InputOf<typeof operations.endpoints.pull>;

export const pullDeliveries = service(operations.endpoints.pull, async (input, caller, context) => {
  const { disconnected, checkAccess } = caller.connection!;
  const { lane, serialDb } = await findPullLane(context.db, caller.actor, input.id);
  const waiter = context.longPolls.register(lane, input.wait_s * 1000, disconnected);
  try {
    for (const cleanupDeadline = Date.now() + MAX_CLEANUP_MS; ;) {
      const { endpoint, leases, cleared } = await leaseAvailable({ ...context, db: serialDb }, lane, input);
      const data =
        leases.length > 0 ? await signLeasedDeliveries(context, endpoint, leases, input.lease_s * 1000) : [];
      if (disconnected.aborted) {
        if (leases.length > 0) await releasePullLeases(context.db, matchesLeases(leases));
        return { data: [] };
      }
      if (data.length > 0) return { data };
      const pollsAgain = (cleared || leases.length > 0) && Date.now() < cleanupDeadline;
      if (!pollsAgain && !(await waiter.wait())) return { data };
      await checkAccess();
    }
  } finally {
    waiter.leave();
  }
});

function leaseAvailable({ db, settings }: PullRuntime, lane: string, { id, limit, lease_s }: Input) {
  return db.transaction(async (transaction) => {
    const endpoint = requirePullEndpoint(await lockEndpoint(transaction, lane), id);
    if (Date.now() - (endpoint.pulledAt?.getTime() ?? 0) > RECORD_PULL_INTERVAL_MS)
      await transaction.query(sql`UPDATE endpoints SET pulled_at = now() WHERE id = ${lane}::uuid`);
    const { compaction, transformation } = deliveryConfigOf(settings, endpoint);
    // Allows time for transformations. Once the deliveries are signed, the lease is reset to the requested length.
    const leaseMs = lease_s * 1000 + (transformation ? MAX_TRANSFORMATION_MS : 0);
    return {
      endpoint,
      ...(await leaseDeliveries(transaction, lane, {
        limit,
        leaseMs,
        compaction,
        mayBeHeld: endpoint.mayBeHeld,
      })),
    };
  });
}

function requirePullEndpoint(endpoint: LockedEndpoint | null, id: string): LockedEndpoint {
  if (!endpoint || endpoint.deletedAt) throw notFound("endpoint", id);
  if (endpoint.kind !== "pull") {
    throw conflict(
      `This endpoint's deliveries are pushed to its URL. To pull them, PATCH /v1/endpoints/${id} with {"kind": "pull"}.`,
    );
  }
  if (endpoint.disabledReason !== null) {
    throw conflict(
      `This endpoint is disabled, and its events are dead letters. Enable it with POST /v1/endpoints/${id}/resume, then replay them.`,
    );
  }
  return endpoint;
}
