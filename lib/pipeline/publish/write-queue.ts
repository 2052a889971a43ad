import { HookhaulError } from "@/lib/contract/errors";
import type { EventToStore, InsertResult } from "./sql/insert-events";
import { Coalescer } from "@/lib/platform/async/coalescer";
import { isUnavailable } from "@/lib/platform/database/errors";

const MIB = 1024 * 1024;
/** Storing a row takes about as long as this many bytes of payload. */
const ROW_WEIGHT = 1024;
const STATEMENT_WEIGHT = 4 * MIB;
/** Above this backlog, a tenant with more than its fair share queued is rejected. */
const FULL_BACKLOG = 64 * MIB;
const TENANT_SHARE = 16 * MIB;
/** Above this backlog, every tenant is rejected. */
const MAX_BACKLOG = 1024 * MIB;

const weightOf = ({ draft, deliveries, filterLimitEndpoints }: EventToStore) =>
  draft.bytes.length + ROW_WEIGHT * (1 + deliveries.length + filterLimitEndpoints.length);

export const weigh = (events: EventToStore[]) => events.reduce((sum, event) => sum + weightOf(event), 0);

export const overloadedError = () =>
  new HookhaulError(
    "unavailable",
    "Events are arriving faster than they can be stored. Retry the request shortly.",
    {
      retryAfterS: 1,
    },
  );

interface Write {
  events: EventToStore[];
  rank: number;
}

/** Stores many requests per statement. A tenant's backlog delays or rejects only that tenant's requests. */
export class WriteQueue {
  private readonly writes: Coalescer<Write, InsertResult>;
  private readonly backlogByTenant = new Map<number, number>();
  private writtenWeight = 0;

  constructor(insert: (groups: EventToStore[][]) => Promise<InsertResult[]>) {
    this.writes = new Coalescer({
      run: (writes) => insert(writes.map(({ events }) => events)),
      weigh: ({ events }) => weigh(events),
      rank: ({ rank }) => rank,
      maxWeight: STATEMENT_WEIGHT,
      isOutage: isUnavailable,
    });
  }

  async write(events: EventToStore[]): Promise<InsertResult> {
    let ownBacklog = 0;
    for (const { tenantId } of events)
      ownBacklog = Math.max(ownBacklog, this.backlogByTenant.get(tenantId) ?? 0);
    if (this.writes.backlog > (ownBacklog > TENANT_SHARE ? FULL_BACKLOG : MAX_BACKLOG))
      throw overloadedError();

    this.addToBacklog(events, 1);
    try {
      // Fair queuing: a request ranks where it would start if its tenant had the connection to itself.
      return await this.writes.submit({ events, rank: this.writtenWeight + ownBacklog });
    } finally {
      this.addToBacklog(events, -1);
      this.writtenWeight += weigh(events);
    }
  }

  private addToBacklog(events: EventToStore[], sign: 1 | -1): void {
    for (const event of events) {
      const backlog = (this.backlogByTenant.get(event.tenantId) ?? 0) + sign * weightOf(event);
      if (backlog > 0) this.backlogByTenant.set(event.tenantId, backlog);
      else this.backlogByTenant.delete(event.tenantId);
    }
  }
}
