import { groupBy, requestsIn, type Arrival, type Logs } from "@/bench/chaos/logs";
import { FaultAllowances } from "./fault-allowances";
import { overBatchBounds, overConcurrency, overRate } from "./limits";
import { outOfOrder } from "./order";

export const VIOLATIONS = {
  lost: "Accepted events lost",
  stray: "Requests with an id not published for that tenant",
  bytes: "Requests with changed bytes",
  signature: "Bad signatures",
  repeat: "Unexplained repeats",
  order: "Breaches of key order",
  concurrency: "Breaches of concurrency",
  rate: "Breaches of rate",
  batch: "Batches over their bounds",
  lease: "Events handed out again under a lease",
};

export type Violation = keyof typeof VIOLATIONS;
type Sighting = Pick<Arrival, "endpoint" | "id" | "at">;

interface Findings {
  deliveries: number;
  explainedRepeats: number;
  stragglers: number;
  breaches: Record<Violation, Sighting[]>;
}

/** Judges a run by the publisher's and the receivers' logs and the times of the faults, and by nothing else. */
export function check({ endpoints, published, arrivals, faults }: Logs, recordingMs: number): Findings {
  const excuses = new FaultAllowances(faults, recordingMs);
  const eventsOf = groupBy(published, ({ tenant }) => tenant);
  const arrivalsOf = groupBy(
    arrivals.toSorted((a, b) => a.at - b.at),
    ({ endpoint }) => endpoint,
  );

  const results = endpoints.map((endpoint) => {
    const events = eventsOf.get(endpoint.tenant) ?? [];
    const digests = new Map(events.map(({ id, digest }) => [id, digest]));
    const received = arrivalsOf.get(endpoint.name) ?? [];
    const copies = groupBy(received, ({ id }) => id);
    const requests = requestsIn(received);
    const answerable = requests.filter((arrival) => !excuses.isStraggler(arrival));
    const repeats = [...copies.values()].flatMap((all) =>
      all.slice(1).flatMap((repeat, n) => (all[n]!.taken ? [{ first: all[n]!, repeat }] : [])),
    );
    const breaches: Findings["breaches"] = {
      lost: events
        .filter(({ id }) => !copies.get(id)?.some(({ taken }) => taken))
        .map(({ id, acceptedAt }) => ({ endpoint: endpoint.name, id, at: acceptedAt })),
      stray: received.filter(({ id }) => !digests.has(id)),
      bytes: received.filter(({ id, digest }) => digests.has(id) && digests.get(id) !== digest),
      signature: received.filter(({ signed }) => !signed),
      repeat: repeats
        .filter(({ first, repeat }) => !excuses.explainRepeat(first, repeat))
        .map(({ repeat }) => repeat),
      order: outOfOrder(events, copies, excuses),
      concurrency: overConcurrency(answerable, endpoint),
      rate: overRate(answerable, endpoint),
      batch: overBatchBounds(requests, endpoint),
      lease: [...copies.values()].flatMap((all) =>
        all.slice(1).filter(({ at }, n) => at < (all[n]!.leasedUntil ?? 0)),
      ),
    };
    return {
      deliveries: events.length,
      explainedRepeats: repeats.length - breaches.repeat.length,
      stragglers: requests.length - answerable.length,
      breaches,
    };
  });

  const total = (count: Exclude<keyof Findings, "breaches">) =>
    results.reduce((sum, result) => sum + result[count], 0);
  const kinds = Object.keys(VIOLATIONS) as Violation[];
  return {
    deliveries: total("deliveries"),
    explainedRepeats: total("explainedRepeats"),
    stragglers: total("stragglers"),
    breaches: Object.fromEntries(
      kinds.map((kind) => [kind, results.flatMap(({ breaches }) => breaches[kind])]),
    ) as Findings["breaches"],
  };
}
