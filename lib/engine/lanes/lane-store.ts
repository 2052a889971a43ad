import type { Placement } from "@/lib/engine/pools/placement";
import { acquireLanes, type LaneRow } from "@/lib/engine/sql/acquire-lanes";
import { claim, type Claim, type Claimed, type ClaimQuery } from "@/lib/engine/sql/claim";
import { findProbes, type ProbeQuery } from "@/lib/engine/sql/find-probes";
import { loadMessages } from "@/lib/engine/sql/load-messages";
import { releaseLanes, type Release } from "@/lib/engine/sql/release-lanes";
import type { Message } from "@/lib/engine/webhook/message";
import { Coalescer } from "@/lib/infra/coalescer";
import type { Database } from "@/lib/infra/database/database";
import { isUnavailable } from "@/lib/infra/database/errors";
import type { Runtime } from "@/lib/infra/runtime";
import { Recorder, throughOutages } from "./recorder";

const LARGE_PAYLOAD_BYTES = 64 * 1024;

/**
 * One for each kind of statement below, so that none waits for another's connection. Recording keeps to its own, as it
 * has dozens of forms, each with a plan of megabytes on every connection that has run it. Its second is for a revoked lease.
 */
export const reserveConnections = (db: Database) => ({
  db: db.reserve(6, { keepsPlans: true }),
  recording: db.reserve(2, { keepsPlans: true }),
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
  const claims = new Coalescer<ClaimQuery, Claim>({
    async run(queries) {
      const claimed = await claim(db, leaseId, queries);
      lastClaimed = claimed.reduce(
        (sum, { tracks }) => tracks.reduce((rows, track) => rows + track.rows.length, sum),
        0,
      );
      return claimed;
    },
    weigh: ({ tracks }) => tracks.reduce((rows, { limit }) => rows + limit, 1),
    maxWeight: 10_000,
    // By the rows found: a sweep has many lanes look at once, and waiting after that would only delay a light load.
    gatherMs: (queries) => (queries.length >= 4 && lastClaimed >= 16 ? 15 : 0),
    isOutage,
  });
  const probes = new Coalescer<ProbeQuery, Claimed | undefined>({
    run: (queries) => findProbes(db, queries),
    maxWeight: 100,
    isOutage,
  });
  const payloads = () =>
    new Coalescer<Claimed, Message | undefined>({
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
  const releases = new Coalescer<Release>({
    run: (batch) => throughOutages(() => releaseLanes(db, leaseId, batch)),
    maxWeight: 500,
    isOutage,
  });

  return {
    acquire: (lane: string) => acquisitions.submit(lane),
    claim: (query: ClaimQuery) => claims.submit(query),
    findProbe: (query: ProbeQuery) => probes.submit(query),
    load: (delivery: Claimed) =>
      (delivery.sizeBytes > LARGE_PAYLOAD_BYTES ? largePayloads : smallPayloads).submit(delivery),
    recorder: new Recorder(recording, leaseId, processName, log),
    release: (release: Release) => releases.submit(release),
  };
}

export type LaneStore = ReturnType<typeof createLaneStore>;
