import type { Arrival, EndpointGuarantees } from "@/bench/chaos/logs";

/** Of an endpoint's arrivals, oldest first, those that found as many requests open as it allows. */
export function overConcurrency(arrivals: Arrival[], { concurrency }: EndpointGuarantees): Arrival[] {
  let open: Arrival[] = [];
  return arrivals.filter((arrival) => {
    open = [...open.filter(({ endedAt }) => endedAt > arrival.at), arrival];
    return open.length > concurrency;
  });
}

/**
 * Those that make some stretch of time hold more than the burst and the rate allow.
 *
 * A starved sender or receiver bunches arrivals up. Whatever the delay, the requests that have left and are not yet
 * logged are all unanswered, so there are at most `concurrency` of them. That is the whole tolerance.
 */
export function overRate(arrivals: Arrival[], { rate, concurrency }: EndpointGuarantees): Arrival[] {
  if (!rate) return [];
  const most = rate.burst + concurrency;
  let allowed = most;
  let lastAt = -Infinity;
  return arrivals.filter(({ at }) => {
    allowed = Math.min(most, allowed + ((at - lastAt) * rate.per_second) / 1000);
    lastAt = at;
    if (allowed < 1) return true;
    allowed--;
    return false;
  });
}

/** One event that is larger than a batch may be still has to go. */
export function overBatchBounds(requests: Arrival[], { batch: most }: EndpointGuarantees): Arrival[] {
  return requests.filter(({ batch }) => {
    if (!batch || !most) return Boolean(batch) !== Boolean(most);
    return batch.events > most.max_events || (batch.events > 1 && batch.bytes > most.max_bytes);
  });
}
