import { createdAt, publicId } from "@/lib/contract/ids";
import type { Receipt } from "@/lib/contract/schemas/new-event";
import { EventChecker, needsChecking } from "@/lib/engine/schemas/check-events";
import {
  insertEvents,
  keyOf,
  type EventToStore,
  type Insertion,
  type Obstacle,
} from "@/lib/engine/sql/insert-events";
import { counted } from "@/lib/engine/telemetry/meters";
import { tracePublish } from "@/lib/engine/telemetry/spans";
import type { Sql } from "@/lib/infra/database/database";
import { sqlState, UNIQUE_VIOLATION } from "@/lib/infra/database/errors";
import { withPartitions } from "@/lib/infra/database/partitions";
import type { Runtime } from "@/lib/infra/runtime";
import { routeDrafts, type Draft } from "./draft";
import { firstLiveKey, keyConflict } from "./idempotency";
import { RouteCache } from "./route-cache";
import { busy, weigh, WriteQueue } from "./write-queue";

const HEAVY_REQUEST_WEIGHT = 2 * 1024 * 1024;
const MOST_TRIES = 20;

type Original = NonNullable<Obstacle["original"]>;

/** Commits events and their deliveries, many requests to a statement, and then wakes their lanes. */
export class Publisher {
  readonly checker: EventChecker;
  private readonly routes: RouteCache;
  /** Two, so that small requests do not wait behind somebody's flood of large ones. */
  private readonly lightWrites: WriteQueue;
  private readonly heavyWrites: WriteQueue;

  constructor(private readonly runtime: Runtime) {
    this.checker = new EventChecker(runtime.db);
    this.routes = new RouteCache(runtime);
    this.lightWrites = writesOn(runtime.db.reserve(1, { keepsPlans: true }));
    this.heavyWrites = writesOn(runtime.db.reserve(1, { timeoutMs: 20_000 }));
  }

  /** Stores all of the drafts or none. */
  publish(drafts: Draft[]): Promise<Receipt[]> {
    const { tracer } = this.runtime;
    return tracer ? tracePublish(tracer, drafts, (traced) => this.store(traced)) : this.store(drafts);
  }

  private async store(drafts: Draft[]): Promise<Receipt[]> {
    const startedAt = performance.now();
    const known = new Map<string, Original>();
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const routes = await this.routes.routesFor(drafts);
      if (needsChecking(drafts, routes)) await this.checker.check(drafts, routes);
      const events = await routeDrafts(drafts, routes);
      const { fresh, receipts } = dropRepeats(events, new Map(known));
      if (fresh.length === 0) return counted(receipts, routes, startedAt);

      const { stored, obstacles, holders } = await this.write(fresh);
      if (stored) {
        this.runtime.queues.wakeLanes(
          new Set(fresh.flatMap(({ deliveries }) => deliveries.map((d) => d.endpointId))),
          holders,
        );
        return counted(receipts, routes, startedAt);
      }
      await this.learnFrom(obstacles, known);
    }
    throw busy();
  }

  protected write(events: EventToStore[]): Promise<Insertion> {
    const writes = weigh(events) > HEAVY_REQUEST_WEIGHT ? this.heavyWrites : this.lightWrites;
    return writes.write(events);
  }

  private async learnFrom(obstacles: Obstacle[], known: Map<string, Original>): Promise<void> {
    const expiredBefore = firstLiveKey(Date.now());
    const expired: string[] = [];
    for (const { event, stale, original } of obstacles) {
      if (stale) this.routes.forget(event.draft.tenant);
      else if (original && original.id < expiredBefore) expired.push(original.id);
      else if (original) known.set(keyOf(event)!, original);
    }
    if (expired.length > 0)
      await this.runtime.db.prisma.eventKey.deleteMany({ where: { eventId: { in: expired } } });
  }
}

function writesOn(db: Sql) {
  return new WriteQueue(async (groups) => {
    try {
      return await withPartitions(db, () => insertEvents(db, groups));
    } catch (error) {
      // Another process took one of the keys meanwhile. The next try sees it.
      if (sqlState(error) === UNIQUE_VIOLATION)
        return groups.map(() => ({ stored: false, obstacles: [], holders: {} }));
      throw error;
    }
  });
}

/** Answers each event whose key is in `originals`, or earlier in the list, with the event that has that key. */
function dropRepeats(events: EventToStore[], originals: Map<string, Original>) {
  const fresh: EventToStore[] = [];
  const receipts = events.map((event) => {
    const { id, draft, deliveries } = event;
    const key = keyOf(event);
    const original = key ? originals.get(key) : undefined;
    if (!original) {
      if (key)
        originals.set(key, { id, fingerprint: draft.fingerprint!, matchedEndpoints: deliveries.length });
      fresh.push(event);
      return receiptFor(id, "accepted", deliveries.length);
    }
    if (original.fingerprint === draft.fingerprint) {
      return receiptFor(original.id, "duplicate", original.matchedEndpoints);
    }
    throw keyConflict(draft.field);
  });
  return { fresh, receipts };
}

function receiptFor(id: string, status: Receipt["status"], matched: number): Receipt {
  return { id: publicId("evt", id), status, matched_endpoints: matched, created_at: createdAt(id) };
}
