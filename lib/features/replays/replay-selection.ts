import type { ReplaySource } from "@/lib/contract/schemas/task";
import type { FilterLimitDelivery } from "@/lib/pipeline/publish/sql/filter-dead-letters";
import type { ResolvedSelection } from "@/lib/features/selections/resolve";

/** A bulk replay's filters, stored in its task's `params`. */
export type ReplaySelection = ResolvedSelection & {
  /** Like `cause`, applies only to dead letters. */
  deliveryIds: string[] | null;
  include: ReplaySource[];
  /** The endpoint was disabled, and is paused until the replay has queued its deliveries ahead of all others. */
  resume?: boolean;
  /** A user has paused the endpoint since. */
  staysPaused?: boolean;
};

export interface ReplayItem {
  source: ReplaySource;
  /** The delivery to replay, or for a backfill the event. */
  sourceId: string;
  endpointId: string;
  eventId: string;
  orderingKey: string | null;
  sequence: number | null;
}

/** The ids that remain to be searched. Both bounds are exclusive. */
export interface IdRange {
  after: string;
  before: string;
}

export interface SearchPage {
  items: (ReplayItem & { tenantId: number })[];
  /** Events that a backfill can neither send nor skip, because they exceeded the filter limit. */
  overFilterLimit: FilterLimitDelivery[];
  /** The last id scanned, if there may be more. */
  stoppedAt: string | undefined;
}
