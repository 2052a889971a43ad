import { groupBy, requestsIn, type Arrival, type Logs } from "@/bench/chaos/logs";
import { FaultAllowances } from "./fault-allowances";
import { overBatchBounds, overConcurrency, overRate } from "./limits";
import { outOfOrder } from "./order";
import { withEventIds } from "./outbox-events";

export const VIOLATIONS = {
  lost: "Accepted events lost",
  stray: "Requests with an id not published for that tenant",
  bytes: "Requests with changed bytes",
  signature: "Bad signatures",
  repeat: "Unexplained duplicates",
  order: "Ordering violations",
  concurrency: "Concurrency violations",
  rate: "Rate limit violations",
  batch: "Batches over their limits",
  lease: "Events returned again during a lease",
};

export type Violation = keyof typeof VIOLATIONS;
type Occurrence = Pick<Arrival, "endpoint" | "id" | "at">;

interface Findings {
  deliveries: number;
  explainedDuplicates: number;
  stragglers: number;
  violations: Record<Violation, Occurrence[]>;
}

/** Checks a run against the publisher's and the receivers' logs and the times of the faults, and nothing else. */
export function check({ endpoints, published, arrivals, faults }: Logs, recordingMs: number): Findings {
  const allowances = new FaultAllowances(faults, recordingMs);
  const eventsOf = groupBy(withEventIds(published, arrivals), ({ tenant }) => tenant);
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
    const checked = requests.filter((arrival) => !allowances.isStraggler(arrival));
    const duplicates = [...copies.values()].flatMap((all) =>
      all.slice(1).flatMap((duplicate, n) => (all[n]!.accepted ? [{ first: all[n]!, duplicate }] : [])),
    );
    const violations: Findings["violations"] = {
      lost: events
        .filter(({ id }) => !copies.get(id)?.some(({ accepted }) => accepted))
        .map(({ id, acceptedAt }) => ({ endpoint: endpoint.name, id, at: acceptedAt })),
      stray: received.filter(({ id }) => !digests.has(id)),
      bytes: received.filter(({ id, digest }) => digests.has(id) && digests.get(id) !== digest),
      signature: received.filter(({ signed }) => !signed),
      repeat: duplicates
        .filter(({ first, duplicate }) => !allowances.explainsDuplicate(first, duplicate))
        .map(({ duplicate }) => duplicate),
      order: outOfOrder(events, copies, allowances),
      concurrency: overConcurrency(checked, endpoint),
      rate: overRate(checked, endpoint),
      batch: overBatchBounds(requests, endpoint),
      lease: [...copies.values()].flatMap((all) =>
        all.slice(1).filter(({ at }, n) => at < (all[n]!.leasedUntil ?? 0)),
      ),
    };
    return {
      deliveries: events.length,
      explainedDuplicates: duplicates.length - violations.repeat.length,
      stragglers: requests.length - checked.length,
      violations,
    };
  });

  const total = (count: Exclude<keyof Findings, "violations">) =>
    results.reduce((sum, result) => sum + result[count], 0);
  const kinds = Object.keys(VIOLATIONS) as Violation[];
  return {
    deliveries: total("deliveries"),
    explainedDuplicates: total("explainedDuplicates"),
    stragglers: total("stragglers"),
    violations: Object.fromEntries(
      kinds.map((kind) => [kind, results.flatMap(({ violations }) => violations[kind])]),
    ) as Findings["violations"],
  };
}
