import { createdAt, publicId } from "@/lib/contract/ids";
import type { Receipt } from "@/lib/contract/schemas/new-event";
import { EventValidator, needsValidation } from "./validation/event-validator";
import {
  insertEvents,
  scopedIdempotencyKey,
  type EventToStore,
  type InsertResult,
  type InsertConflict,
} from "./sql/insert-events";
import { countPublish } from "@/lib/pipeline/telemetry/meters";
import { tracePublish } from "@/lib/pipeline/telemetry/spans";
import type { Sql } from "@/lib/platform/database/database";
import { sqlState, UNIQUE_VIOLATION } from "@/lib/platform/database/errors";
import { withPartitions } from "@/lib/platform/database/partitions";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { DraftEvent } from "./draft";
import { idempotencyCutoffId, idempotencyConflict } from "./idempotency";
import { RouteCache } from "./routing/route-cache";
import { routeDrafts } from "./routing/route-drafts";
import { overloadedError, weigh, WriteQueue } from "./write-queue";

const HEAVY_REQUEST_WEIGHT = 2 * 1024 * 1024;
const MAX_TRIES = 20;

type Original = NonNullable<InsertConflict["original"]>;

/** Commits events and their deliveries, many requests per statement, and then wakes their lanes. */
export class Publisher {
  readonly validator: EventValidator;
  private readonly routes: RouteCache;
  /** Separate queues, so that small requests do not wait behind a flood of large requests. */
  private readonly lightWrites: WriteQueue;
  private readonly heavyWrites: WriteQueue;

  constructor(private readonly runtime: Runtime) {
    this.validator = new EventValidator(runtime.db);
    this.routes = new RouteCache(runtime);
    this.lightWrites = writeQueueOn(runtime.db.reserve(1, { cachePlans: true }));
    this.heavyWrites = writeQueueOn(runtime.db.reserve(1, { timeoutMs: 20_000 }));
  }

  /** Stores all of the drafts or none. */
  publish(drafts: DraftEvent[]): Promise<Receipt[]> {
    const { tracer } = this.runtime;
    return tracer ? tracePublish(tracer, drafts, (traced) => this.store(traced)) : this.store(drafts);
  }

  private async store(drafts: DraftEvent[]): Promise<Receipt[]> {
    const startedAt = performance.now();
    const originals = new Map<string, Original>();
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const routes = await this.routes.routesFor(drafts);
      if (needsValidation(drafts, routes)) await this.validator.validate(drafts, routes);
      const events = await routeDrafts(drafts, routes);
      const { fresh, receipts } = dropDuplicates(events, new Map(originals));
      if (fresh.length === 0) return countPublish(receipts, routes, startedAt);

      const { stored, conflicts, leaseIds } = await this.write(fresh);
      if (stored) {
        this.runtime.queues.wakeLanes(
          new Set(fresh.flatMap(({ deliveries }) => deliveries.map((d) => d.endpointId))),
          leaseIds,
        );
        return countPublish(receipts, routes, startedAt);
      }
      await this.resolveConflicts(conflicts, originals);
    }
    throw overloadedError();
  }

  protected write(events: EventToStore[]): Promise<InsertResult> {
    const writes = weigh(events) > HEAVY_REQUEST_WEIGHT ? this.heavyWrites : this.lightWrites;
    return writes.write(events);
  }

  private async resolveConflicts(
    conflicts: InsertConflict[],
    originals: Map<string, Original>,
  ): Promise<void> {
    const expiredBefore = idempotencyCutoffId(Date.now());
    const expired: string[] = [];
    for (const { event, stale, original } of conflicts) {
      if (stale) this.routes.invalidate(event.draft.tenant);
      else if (original && original.id < expiredBefore) expired.push(original.id);
      else if (original) originals.set(scopedIdempotencyKey(event)!, original);
    }
    if (expired.length > 0)
      await this.runtime.db.prisma.eventKey.deleteMany({ where: { eventId: { in: expired } } });
  }
}

function writeQueueOn(db: Sql) {
  return new WriteQueue(async (groups) => {
    try {
      return await withPartitions(db, () => insertEvents(db, groups));
    } catch (error) {
      // Another process has just inserted one of the idempotency keys. The next try sees that key.
      if (sqlState(error) === UNIQUE_VIOLATION)
        return groups.map(() => ({ stored: false, conflicts: [], leaseIds: {} }));
      throw error;
    }
  });
}

/** An event whose idempotency key is in `originals`, or earlier in the list, gets the original event's receipt. */
function dropDuplicates(events: EventToStore[], originals: Map<string, Original>) {
  const fresh: EventToStore[] = [];
  const receipts = events.map((event) => {
    const { id, draft, deliveries } = event;
    const key = scopedIdempotencyKey(event);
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
    throw idempotencyConflict(draft.field);
  });
  return { fresh, receipts };
}

function receiptFor(id: string, status: Receipt["status"], matched: number): Receipt {
  return { id: publicId("evt", id), status, matched_endpoints: matched, created_at: createdAt(id) };
}
