import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { BatchConfig } from "@/lib/contract/schemas/batching-config";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import { retryDelayMs } from "@/lib/pipeline/delivery/retries/retry-delay";

/** An envelope's least. Loading the payloads shows the true size, and trims a batch that turns out too large. */
const ENVELOPE_BYTES = 100;
const SHRINKS_BY = 10;

type Member = Pick<ClaimedDelivery, "attempts" | "retriesSpent" | "sizeBytes">;
type Limits = Pick<DeliveryConfig, "retry_policy"> & { batch: BatchConfig };

/**
 * How many may share a request with this delivery, itself included. Each failure shrinks that, and the last retry
 * goes alone, so that no event is given up for another's fault.
 */
function companyOf({ attempts, retriesSpent }: Member, { batch, retry_policy }: Limits): number {
  if (attempts > 0 && retryDelayMs(retry_policy, retriesSpent, 0) === undefined) return 1;
  return Math.max(Math.floor(batch.max_events / SHRINKS_BY ** attempts), 1);
}

interface Packed<Each> {
  members: Each[];
  /** It has no room for the next one. */
  full: boolean;
}

/**
 * Fills batches with runs, each being the head of a chain and those that follow it. Two batches may be in flight at
 * once, so what does not fit of a run is left for later.
 */
export function packBatches<Each extends Member>(runs: Each[][], limits: Limits): Packed<Each>[] {
  const batches: Packed<Each>[] = [];
  let [room, bytes] = [0, 0];
  for (const run of runs) {
    for (const [index, member] of run.entries()) {
      const [company, size] = [companyOf(member, limits), member.sizeBytes + ENVELOPE_BYTES];
      let batch = batches.at(-1);
      if (
        !batch ||
        batch.members.length >= Math.min(room, company) ||
        bytes + size > limits.batch.max_bytes
      ) {
        if (batch) batch.full = true;
        if (index > 0) break;
        batches.push((batch = { members: [], full: false }));
        [room, bytes] = [Infinity, 0];
      }
      batch.members.push(member);
      [room, bytes] = [Math.min(room, company), bytes + size];
      batch.full = batch.members.length >= room || bytes >= limits.batch.max_bytes;
    }
  }
  return batches;
}

/** A refusal of several events says nothing of any one of them, so it is never final. */
export const configForBatch = (config: DeliveryConfig): DeliveryConfig => ({
  ...config,
  poison_detection: false,
  retry_policy: { ...config.retry_policy, on_client_error: "retry" },
});
