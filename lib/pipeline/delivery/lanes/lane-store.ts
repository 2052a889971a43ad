import { withoutHeld } from "@/lib/pipeline/delivery/holds/without-held";
import type { Placement } from "@/lib/pipeline/delivery/placement/placement";
import { acquireLanes, type LaneRow } from "@/lib/pipeline/delivery/sql/acquire-lanes";
import {
  claim,
  type ClaimResult,
  type ClaimedDelivery,
  type ClaimQuery,
} from "@/lib/pipeline/delivery/sql/claim";
import { findProbes, type ProbeQuery } from "@/lib/pipeline/delivery/sql/find-probes";
import { loadMessages } from "@/lib/pipeline/delivery/sql/load-messages";
import { releaseLanes, type LaneRelease } from "@/lib/pipeline/delivery/sql/release-lanes";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Database } from "@/lib/platform/database/database";
import { isUnavailable } from "@/lib/platform/database/errors";
import type { Runtime } from "@/lib/platform/process/runtime";
import { Recorder, retryWhileUnavailable } from "./recorder";

const LARGE_PAYLOAD_BYTES = 64 * 1024;

/**
 * One connection for each kind of statement, so that no kind waits for another. Recording has a separate pool, because
 * its statement has dozens of forms, and each form caches a plan of megabytes on every connection that runs it. The
 * second recording connection is for a revoked lease.
 */
export const reserveConnections = (db: Database) => ({
  db: db.reserve(7, { cachePlans: true }),
  recording: db.reserve(2, { cachePlans: true }),
});

export type StoreConnections = ReturnType<typeof reserveConnections>;

/** The statements that all of a lease's lanes share. Each kind runs one at a time, for however many lanes asked. */
export function createLaneStore(
  { db, recording }: StoreConnections,
  leaseId: string,
  { processName, log }: Runtime,
  placement: Placement,
) {
  const isOutage = isUnavailable;
  const acquisitions = new Coalescer<string, LaneRow | undefined>({
    run: (lanes) => acquireLanes(db, leaseId, lanes, placement.servesLane),
    maxWeight: 500,
    isOutage,
  });
  let lastClaimed = 0;
  const claims = new Coalescer<ClaimQuery, ClaimResult>({
    async run(queries) {
      const claimed = await claim(db, leaseId, queries);
      lastClaimed = claimed.reduce(
        (sum, { queues }) => queues.reduce((rows, queue) => rows + queue.rows.length, sum),
        0,
      );
      return claimed;
    },
    weigh: ({ queues }) => queues.reduce((rows, { limit }) => rows + limit, 1),
    maxWeight: 10_000,
    // Depends on the rows found: a sweep makes many lanes claim at once, and waiting then would only delay a light
    // load.
    lingerMs: (queries) => (queries.length >= 4 && lastClaimed >= 16 ? 15 : 0),
    isOutage,
  });
  const probes = new Coalescer<ProbeQuery, ClaimedDelivery | undefined>({
    run: (queries) => findProbes(db, queries),
    maxWeight: 100,
    isOutage,
  });
  const holdChecks = new Coalescer<ClaimedDelivery[], ClaimedDelivery[]>({
    run: (lists) => withoutHeld(db, lists),
    weigh: (list) => list.length,
    maxWeight: 5000,
    isOutage,
  });
  const payloads = () =>
    new Coalescer<ClaimedDelivery, Message | undefined>({
      run: (deliveries) =>
        loadMessages(
          db,
          deliveries.map(({ eventId }) => eventId),
        ),
      weigh: ({ sizeBytes }) => sizeBytes + 512,
      maxWeight: 4 * 1024 * 1024,
      isOutage,
    });
  const [smallPayloads, largePayloads] = [payloads(), payloads()];
  const releases = new Coalescer<LaneRelease>({
    run: (batch) => retryWhileUnavailable(() => releaseLanes(db, leaseId, batch)),
    maxWeight: 500,
    isOutage,
  });

  return {
    acquire: (lane: string) => acquisitions.submit(lane),
    claim: (query: ClaimQuery) => claims.submit(query),
    findProbe: (query: ProbeQuery) => probes.submit(query),
    withoutHeld: (deliveries: ClaimedDelivery[]) => holdChecks.submit(deliveries),
    load: (delivery: ClaimedDelivery) =>
      (delivery.sizeBytes > LARGE_PAYLOAD_BYTES ? largePayloads : smallPayloads).submit(delivery),
    recorder: new Recorder(recording, leaseId, processName, log),
    release: (release: LaneRelease) => releases.submit(release),
  };
}

export type LaneStore = ReturnType<typeof createLaneStore>;
