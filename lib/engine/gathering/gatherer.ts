import { uuidTime } from "@/lib/contract/ids";
import type { Lane } from "@/lib/engine/lanes/lane";
import type { Job, Track } from "@/lib/engine/lanes/track";
import { pack } from "@/lib/engine/policy/batching";
import { spareTokens } from "@/lib/engine/policy/pace";
import { LARGEST_CLAIM, type Claimed, type TrackQuery } from "@/lib/engine/sql/claim";
import { compact, COMPACTED_FRONT } from "@/lib/engine/sql/compact";
import { findRuns } from "@/lib/engine/sql/find-runs";
import type { Destination } from "@/lib/engine/webhook/destination";
import type { Database } from "@/lib/infra/database/database";
import { Batch } from "./batch";

/** For one step, which bounds what a lane holds beyond its usual most. */
const MOST_RIDERS = 1000;
/** A lane that seemed idle would be let go, and without Redis nothing would wake it on time for its batch. */
const KEEP_LANE_EVERY_MS = 2000;

/**
 * Feeds a lane that has batches or compaction. It claims only what can leave at once: whatever stays in Postgres
 * meanwhile can still join a batch, or be superseded.
 */
export class Gatherer {
  /** When each track's unfilled batch must leave. Compaction may take away the event that it has waited with. */
  private readonly deadlines = new Map<Track, number>();
  /** How many of each track's last claim had to wait for a request in flight. The next claim reads past them. */
  private readonly putOff = new Map<Track, number>();

  private constructor(
    private readonly db: Database,
    private readonly lane: Lane,
    private readonly destination: Destination,
  ) {}

  static of(db: Database, lane: Lane): Gatherer | undefined {
    const { destination } = lane.setup;
    const gathers = destination?.config.batch || destination?.config.compaction;
    return gathers ? new Gatherer(db, lane, destination) : undefined;
  }

  /** It reads from the very start each time, since it leaves behind what it cannot send yet. */
  query(track: Track, now: number): TrackQuery | undefined {
    const starts = this.starts(now);
    const query = track.length === 0 && starts > 0 ? track.scan.query(0, 1, now) : undefined;
    const perStart = this.destination.config.batch?.max_events ?? 1;
    return (
      query && {
        ...query,
        floor: 0,
        limit: Math.min(starts * perStart + (this.putOff.get(track) ?? 0), LARGEST_CLAIM),
      }
    );
  }

  /** Puts batches on the tracks. `accept` gets the rows that are left to send singly, or to park. */
  async gather(claims: { track: Track; rows: Claimed[] }[], accept: (track: Track, rows: Claimed[]) => void) {
    // A chain can show on both tracks, and what is done for the first leaves the second's rows of it outdated.
    const handled = new Set<string | null>();
    for (const { track, rows } of claims) {
      const fresh = rows.filter(({ chain }) => chain === null || !handled.has(chain));
      if (fresh.length < rows.length) track.scan.wake();
      for (const { chain } of fresh) handled.add(chain);
      this.putOff.set(track, fresh.filter((row) => !row.blocked && this.lane.held.hasChainOf(row)).length);
      accept(track, await this.batched(track, await this.compacted(fresh)));
    }
  }

  /** Gives the rows that no batch has taken, but for heads that wait for one. */
  private async batched(track: Track, rows: Claimed[]): Promise<Claimed[]> {
    const { batch, compaction, retry_policy } = this.destination.config;
    if (!batch) return rows;

    const starts = Math.max(this.starts(Date.now()), 1);
    const heads = rows.filter(({ blocked }) => !blocked);
    const room = Math.min(starts * batch.max_events, MOST_RIDERS);
    const longestRun = Math.min(batch.max_events, compaction ? COMPACTED_FRONT : Infinity);
    const perRun = Math.min(Math.ceil(room / Math.max(heads.length, 1)), longestRun - 1);
    const runs = await findRuns(this.db, this.lane.id, heads, perRun, this.lane.held.list());
    const batches = pack(runs, { batch, retry_policy });
    if (batches.length > starts) track.scan.wake();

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
  async probe(found: Claimed): Promise<Omit<Job, "isProbe"> | undefined> {
    const [delivery] = await this.compacted([found]);
    return delivery && (this.destination.config.batch ? this.jobOf([delivery]) : { delivery });
  }

  private starts(now: number): number {
    return Math.min(this.lane.freeSlots(), spareTokens(this.lane.state, this.destination.config, now));
  }

  private async compacted(rows: Claimed[]): Promise<Claimed[]> {
    if (!this.destination.config.compaction || rows.every(({ chain }) => chain === null)) return rows;
    const { id, held } = this.lane;
    const left = await this.db.transaction((transaction) => compact(transaction, id, rows, held.list()));
    if (left.cancelled) this.lane.wake();
    return left.rows;
  }

  private waitUntil(track: Track, time: number): void {
    this.deadlines.set(track, time);
    this.lane.activeAt = Date.now();
    track.scan.wakeAt(Math.min(time, this.lane.activeAt + KEEP_LANE_EVERY_MS));
  }

  /** Gives those that it took, which leaves out any chain that still has one in flight. */
  private add(track: Track, members: Claimed[]): Claimed[] {
    const busyChains = new Set<string | null>();
    const admitted = members.filter((member) => {
      if (!busyChains.has(member.chain) && this.lane.held.admit(member)) return true;
      busyChains.add(member.chain);
      this.lane.deferred(track, member);
      return false;
    });
    if (admitted.length > 0) track.add({ ...this.jobOf(admitted), isProbe: false });
    return admitted;
  }

  private jobOf(members: Claimed[]) {
    const sizeBytes = members.reduce((bytes, member) => bytes + member.sizeBytes, 0);
    const batch = new Batch(this.destination, [...members], (rider) => {
      this.lane.forget(rider);
      this.lane.wake();
    });
    // The first one takes the share of memory for all.
    return { delivery: { ...members[0]!, sizeBytes }, batch };
  }
}

const waitsUntil = ({ attempts, deliveryId }: Claimed, waitMs: number) =>
  attempts > 0 ? 0 : uuidTime(deliveryId) + waitMs;
