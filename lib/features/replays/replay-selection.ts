import type { ReplaySource } from "@/lib/contract/schemas/task";
import type { FilterLimitDelivery } from "@/lib/pipeline/publish/sql/filter-dead-letters";

/** What a bulk replay asks for, as its task's `params` hold it. */
export type ReplaySelection = {
  tenantId: number;
  endpointId: string | null;
  eventType: string | null;
  /** These two narrow a replay of dead letters alone. */
  cause: string | null;
  deliveryIds: string[] | null;
  since: string;
  /** Never after the replay was asked for, so that it does not find another's replays. */
  until: string;
  include: ReplaySource[];
};

/** Something to send again. */
export interface ReplayItem {
  source: ReplaySource;
  /** The delivery to replay, or for a backfill the event. */
  sourceId: string;
  endpointId: string;
  eventId: string;
  orderingKey: string | null;
  sequence: number | null;
}

/** The ids, from `after` to `before` and without either, that a search has still to look at. */
export interface IdRange {
  after: string;
  before: string;
}

export interface SearchPage {
  items: ReplayItem[];
  /** What a backfill can neither send nor skip, because a filter is over budget. */
  undecided: FilterLimitDelivery[];
  /** The last id looked at, if there may be more. */
  stoppedAt: string | undefined;
}
