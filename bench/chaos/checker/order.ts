import type { Arrival, PublishedEvent } from "@/bench/chaos/logs";
import type { FaultAllowances } from "./fault-allowances";

/**
 * The first arrivals of events whose predecessor had not been accepted yet, or was still being sent.
 * An arrival behind its predecessor in the same batch is in order, so the event's next arrival is checked.
 */
export function outOfOrder(
  events: PublishedEvent[],
  copies: Map<string, Arrival[]>,
  allowances: FaultAllowances,
): Arrival[] {
  const latestOfKey = new Map<string, string>();
  return events.flatMap(({ id, key }) => {
    if (key === undefined) return [];
    const predecessor = latestOfKey.get(key);
    latestOfKey.set(key, id);
    if (predecessor === undefined) return [];
    const earlier = copies.get(predecessor) ?? [];
    const first = copies.get(id)?.find((copy) => !earlier.some((other) => followsInBatch(copy, other)));
    if (!first) return [];
    const wasAccepted = earlier.some(({ accepted, endedAt }) => accepted && endedAt <= first.at);
    const hadEnded = earlier.every((copy) => copy.endedAt <= first.at || allowances.isStraggler(copy));
    return wasAccepted && hadEnded ? [] : [first];
  });
}

const followsInBatch = ({ batch }: Arrival, { batch: ahead }: Arrival) =>
  batch && ahead?.serial === batch.serial && ahead.position < batch.position;
