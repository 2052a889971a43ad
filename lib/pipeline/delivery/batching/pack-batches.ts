import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { BatchConfig } from "@/lib/contract/schemas/batching-config";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import { retryDelayMs } from "@/lib/pipeline/delivery/retries/retry-delay";

/** The minimum size of an envelope. A batch that turns out too large is trimmed when its payloads are loaded. */
const ENVELOPE_BYTES = 100;
const SHRINK_FACTOR = 10;

type Member = Pick<ClaimedDelivery, "attempts" | "retriesSpent" | "sizeBytes">;
type Limits = Pick<DeliveryConfig, "retry_policy"> & { batch: BatchConfig };

/**
 * The largest batch that this delivery may join. Each failure shrinks the limit, and the last retry is sent alone, so
 * that no event is dead-lettered because of another event.
 */
function sizeLimitOf({ attempts, retriesSpent }: Member, { batch, retry_policy }: Limits): number {
  if (attempts > 0 && retryDelayMs(retry_policy, retriesSpent, 0) === undefined) return 1;
  return Math.max(Math.floor(batch.max_events / SHRINK_FACTOR ** attempts), 1);
}

interface Packed<Each> {
  members: Each[];
  full: boolean;
}

/**
 * Fills batches with `groups`, each of which holds consecutive deliveries of one ordering group. Two batches may be in
 * flight at once, so the part of a group that does not fit is left for later.
 */
export function packBatches<Each extends Member>(groups: Each[][], limits: Limits): Packed<Each>[] {
  const batches: Packed<Each>[] = [];
  let [capacity, bytes] = [0, 0];
  for (const group of groups) {
    for (const [index, member] of group.entries()) {
      const [sizeLimit, size] = [sizeLimitOf(member, limits), member.sizeBytes + ENVELOPE_BYTES];
      let batch = batches.at(-1);
      if (
        !batch ||
        batch.members.length >= Math.min(capacity, sizeLimit) ||
        bytes + size > limits.batch.max_bytes
      ) {
        if (batch) batch.full = true;
        if (index > 0) break;
        batches.push((batch = { members: [], full: false }));
        [capacity, bytes] = [Infinity, 0];
      }
      batch.members.push(member);
      [capacity, bytes] = [Math.min(capacity, sizeLimit), bytes + size];
      batch.full = batch.members.length >= capacity || bytes >= limits.batch.max_bytes;
    }
  }
  return batches;
}

/** The rejection of a batch does not show which event is at fault, so it is never final. */
export const configForBatch = (config: DeliveryConfig): DeliveryConfig => ({
  ...config,
  poison_detection: false,
  retry_policy: { ...config.retry_policy, on_client_error: "retry" },
});
