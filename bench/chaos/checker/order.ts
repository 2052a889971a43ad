import type { Arrival, PublishedEvent } from "@/bench/chaos/logs";
import type { FaultAllowances } from "./fault-allowances";

/**
 * The first arrivals of events whose predecessor had not been taken yet, or was still being sent.
 * An arrival behind its predecessor in the same batch is in order, so the next one is looked at.
 */
export function outOfOrder(
  events: PublishedEvent[],
  copies: Map<string, Arrival[]>,
  excuses: FaultAllowances,
): Arrival[] {
  const latestOfKey = new Map<string, string>();
  return events.flatMap(({ id, key }) => {
    if (key === undefined) return [];
    const predecessor = latestOfKey.get(key);
    latestOfKey.set(key, id);
    if (predecessor === undefined) return [];
    const earlier = copies.get(predecessor) ?? [];
    const first = copies.get(id)?.find((copy) => !earlier.some((other) => ridesBehind(copy, other)));
    if (!first) return [];
    const wasTaken = earlier.some(({ taken, endedAt }) => taken && endedAt <= first.at);
    const wasOver = earlier.every((copy) => copy.endedAt <= first.at || excuses.isStraggler(copy));
    return wasTaken && wasOver ? [] : [first];
  });
}

const ridesBehind = ({ batch }: Arrival, { batch: ahead }: Arrival) =>
  batch && ahead?.serial === batch.serial && ahead.place < batch.place;
