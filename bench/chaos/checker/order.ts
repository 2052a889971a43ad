import type { Arrival, Published } from "@/bench/chaos/logs";
import type { Excuses } from "./excuses";

/** The first arrivals of events whose predecessor had not been taken yet, or was still being sent. */
export function outOfOrder(events: Published[], copies: Map<string, Arrival[]>, excuses: Excuses): Arrival[] {
  const latestOfKey = new Map<string, string>();
  return events.flatMap(({ id, key }) => {
    if (key === undefined) return [];
    const predecessor = latestOfKey.get(key);
    latestOfKey.set(key, id);
    const first = copies.get(id)?.[0];
    if (predecessor === undefined || !first) return [];

    const earlier = copies.get(predecessor) ?? [];
    const wasTaken = earlier.some(({ taken, endedAt }) => taken && endedAt <= first.at);
    const wasOver = earlier.every((copy) => copy.endedAt <= first.at || excuses.isStraggler(copy));
    return wasTaken && wasOver ? [] : [first];
  });
}
