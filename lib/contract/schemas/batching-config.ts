import { z } from "zod";
import { LIMITS } from "@/lib/contract/limits";

const KIB = 1024;

/** Sent only with batches. */
export const BATCH_SIZE_HEADER = "webhook-batch-size";

export const BATCH_DEFAULTS = { max_events: 100, max_bytes: 256 * KIB, wait_ms: 1000 };

export const batch = z.strictObject({
  max_events: z.int().min(1).max(250).default(BATCH_DEFAULTS.max_events),
  max_bytes: z
    .int()
    .min(KIB)
    // A worker reserves memory for a payload of this size, however much of its memory other tenants hold.
    .max(LIMITS.dataBytes)
    .default(BATCH_DEFAULTS.max_bytes)
    .describe("The maximum size of the request body. A larger event is sent in a batch of its own."),
  wait_ms: z
    .int()
    .min(0)
    .max(60_000)
    .default(BATCH_DEFAULTS.wait_ms)
    .describe("How long an event waits for others to fill its batch."),
});

export type BatchConfig = z.output<typeof batch>;

export const BATCH_META = {
  description: "Several events in one request, as a JSON array. `{}` uses the defaults.",
};
