import type { Arrival, EndpointGuarantees } from "@/bench/chaos/logs";

/** Returns the arrivals, given oldest first, that came while the endpoint was already at its concurrency limit. */
export function overConcurrency(arrivals: Arrival[], { concurrency }: EndpointGuarantees): Arrival[] {
  let open: Arrival[] = [];
  return arrivals.filter((arrival) => {
    open = [...open.filter(({ endedAt }) => endedAt > arrival.at), arrival];
    return open.length > concurrency;
  });
}

/**
 * Returns the arrivals that put more requests in some interval than the burst and the rate allow.
 *
 * A starved sender or receiver bunches arrivals up. Whatever the delay, the requests that have left and are not yet
 * logged are all awaiting a response, so there are at most `concurrency` of them. That is the whole tolerance.
 */
export function overRate(arrivals: Arrival[], { rate, concurrency }: EndpointGuarantees): Arrival[] {
  if (!rate) return [];
  const max = rate.burst + concurrency;
  let allowed = max;
  let lastAt = -Infinity;
  return arrivals.filter(({ at }) => {
    allowed = Math.min(max, allowed + ((at - lastAt) * rate.per_second) / 1000);
    lastAt = at;
    if (allowed < 1) return true;
    allowed--;
    return false;
  });
}

/** A single event is still sent if it exceeds the batch's size limit. */
export function overBatchBounds(requests: Arrival[], { batch: max }: EndpointGuarantees): Arrival[] {
  return requests.filter(({ batch }) => {
    if (!batch || !max) return Boolean(batch) !== Boolean(max);
    return batch.events > max.max_events || (batch.events > 1 && batch.bytes > max.max_bytes);
  });
}
