import { uuidTime } from "@/lib/contract/ids";
import type { Lane } from "@/lib/pipeline/delivery/lanes/lane";
import type { QueuedDelivery, SendQueue } from "@/lib/pipeline/delivery/lanes/send-queue";
import { packBatches } from "./pack-batches";
import { availableTokens } from "@/lib/pipeline/delivery/rate-limit/rate-limiter";
import {
  MAX_CLAIM_SIZE,
  type ClaimedDelivery,
  type QueueClaimQuery,
} from "@/lib/pipeline/delivery/sql/claim";
import { compact, COMPACTION_WINDOW } from "@/lib/pipeline/delivery/sql/compact";
import { findBatchMembers } from "@/lib/pipeline/delivery/sql/find-batch-members";
import type { EndpointClient } from "@/lib/pipeline/delivery/request/endpoint-client";
import type { Database } from "@/lib/platform/database/database";
import { Batch } from "./batch";

/** For one step, which bounds what a lane holds beyond its usual most. */
const MOST_RIDERS = 1000;
/** A lane that seemed idle would be let go, and without Redis nothing would wake it on time for its batch. */
const KEEP_LANE_EVERY_MS = 2000;

/**
 * Feeds a lane that has batches or compaction. It claims only what can leave at once: whatever stays in Postgres
 * meanwhile can still join a batch, or be superseded.
 */
export class Batcher {
  /** When each track's unfilled batch must leave. Compaction may take away the event that it has waited with. */
  private readonly deadlines = new Map<SendQueue, number>();
  /** How many of each track's last claim had to wait for a request in flight. The next claim reads past them. */
  private readonly putOff = new Map<SendQueue, number>();

  private constructor(
    private readonly db: Database,
    private readonly lane: Lane,
    private readonly destination: EndpointClient,
  ) {}

  static of(db: Database, lane: Lane): Batcher | undefined {
    const { destination } = lane.setup;
    const gathers = destination?.config.batch || destination?.config.compaction;
    return gathers ? new Batcher(db, lane, destination) : undefined;
  }

  /** It reads from the very start each time, since it leaves behind what it cannot send yet. */
  query(track: SendQueue, now: number): QueueClaimQuery | undefined {
    const starts = this.starts(now);
    const query = track.length === 0 && starts > 0 ? track.cursor.query(0, 1, now) : undefined;
    const perStart = this.destination.config.batch?.max_events ?? 1;
    return (
      query && {
        ...query,
        floor: 0,
        limit: Math.min(starts * perStart + (this.putOff.get(track) ?? 0), MAX_CLAIM_SIZE),
      }
    );
  }

  /** Puts batches on the tracks. `accept` gets the rows that are left to send singly, or to park. */
  async enqueueBatches(
    claims: { track: SendQueue; rows: ClaimedDelivery[] }[],
    accept: (track: SendQueue, rows: ClaimedDelivery[]) => void,
  ) {
    // A chain can show on both tracks, and what is done for the first leaves the second's rows of it outdated.
    const handled = new Set<string | null>();
    for (const { track, rows } of claims) {
      const fresh = rows.filter(({ chain }) => chain === null || !handled.has(chain));
      if (fresh.length < rows.length) track.cursor.wake();
      for (const { chain } of fresh) handled.add(chain);
      this.putOff.set(
        track,
        fresh.filter((row) => !row.blocked && this.lane.claimed.hasOrderingGroupOf(row)).length,
      );
      accept(track, await this.batched(track, await this.compacted(fresh)));
    }
  }

  /** Gives the rows that no batch has taken, but for heads that wait for one. */
  private async batched(track: SendQueue, rows: ClaimedDelivery[]): Promise<ClaimedDelivery[]> {
    const { batch, compaction, retry_policy } = this.destination.config;
    if (!batch) return rows;

    const starts = Math.max(this.starts(Date.now()), 1);
    const heads = rows.filter(({ blocked }) => !blocked);
    const room = Math.min(starts * batch.max_events, MOST_RIDERS);
    const longestRun = Math.min(batch.max_events, compaction ? COMPACTION_WINDOW : Infinity);
    const perRun = Math.min(Math.ceil(room / Math.max(heads.length, 1)), longestRun - 1);
    const runs = await findBatchMembers(this.db, this.lane.id, heads, perRun, this.lane.claimed.list());
    const batches = packBatches(runs, { batch, retry_policy });
    if (batches.length > starts) track.cursor.wake();

    // A run that was cut short has more waiting, which this batch must not keep back.
    const hasMore = perRun > 0 && runs.some((run) => run.length > perRun);
    let deadline = this.deadlines.get(track);
    this.deadlines.delete(track);
    const taken = new Set<number>();
    for (const { members, full } of batches.slice(0, starts)) {
      const leavesAt = Math.min(
        deadline ?? Infinity,
        ...members.map((each) => waitsUntil(each, batch.wait_ms)),
      );
      deadline = undefined;
      if (!full && !hasMore && leavesAt > Date.now()) this.waitUntil(track, leavesAt);
      else for (const { position } of this.add(track, members)) taken.add(position);
    }
    return rows.filter(({ blocked, position }) => blocked && !taken.has(position));
  }

  /** What to probe an open circuit with, in place of what was found. */
  async probe(found: ClaimedDelivery): Promise<Omit<QueuedDelivery, "isProbe"> | undefined> {
    const [delivery] = await this.compacted([found]);
    return delivery && (this.destination.config.batch ? this.jobOf([delivery]) : { delivery });
  }

  private starts(now: number): number {
    return Math.min(this.lane.freeSlots(), availableTokens(this.lane.state, this.destination.config, now));
  }

  private async compacted(rows: ClaimedDelivery[]): Promise<ClaimedDelivery[]> {
    if (!this.destination.config.compaction || rows.every(({ chain }) => chain === null)) return rows;
    const { id, claimed: held } = this.lane;
    const left = await this.db.transaction((transaction) => compact(transaction, id, rows, held.list()));
    if (left.cancelled) this.lane.wake();
    return left.rows;
  }

  private waitUntil(track: SendQueue, time: number): void {
    this.deadlines.set(track, time);
    this.lane.activeAt = Date.now();
    track.cursor.wakeAt(Math.min(time, this.lane.activeAt + KEEP_LANE_EVERY_MS));
  }

  /** Gives those that it took, which leaves out any chain that still has one in flight. */
  private add(track: SendQueue, members: ClaimedDelivery[]): ClaimedDelivery[] {
    const busyChains = new Set<string | null>();
    const admitted = members.filter((member) => {
      if (!busyChains.has(member.chain) && this.lane.claimed.admit(member)) return true;
      busyChains.add(member.chain);
      this.lane.deferred(track, member);
      return false;
    });
    if (admitted.length > 0) track.add({ ...this.jobOf(admitted), isProbe: false });
    return admitted;
  }

  private jobOf(members: ClaimedDelivery[]) {
    const sizeBytes = members.reduce((bytes, member) => bytes + member.sizeBytes, 0);
    const batch = new Batch(this.destination, [...members], (rider) => {
      this.lane.forget(rider);
      this.lane.wake();
    });
    // The first one takes the share of memory for all.
    return { delivery: { ...members[0]!, sizeBytes }, batch };
  }
}

const waitsUntil = ({ attempts, deliveryId }: ClaimedDelivery, waitMs: number) =>
  attempts > 0 ? 0 : uuidTime(deliveryId) + waitMs;
