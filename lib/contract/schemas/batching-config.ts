import { z } from "zod";
import { LIMITS } from "@/lib/contract/limits";
import { patchOf } from "./patch-of";

const KIB = 1024;

/** Sent only with batches. */
export const BATCH_SIZE_HEADER = "webhook-batch-size";

export const BATCH_DEFAULTS = { max_events: 100, max_bytes: 256 * KIB, wait_ms: 1000 };

const batch = z.strictObject({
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

const compaction = z
  .boolean()
  .describe(
    "Among pending events with the same ordering key and type, send only the newest and cancel the rest as `superseded`.",
  );

const BATCH = { description: "Several events in one request, as a JSON array. `{}` uses the defaults." };

/** The keys of an endpoint's `config` that send its events in fewer requests. */
export const batchingConfig = { batch: batch.nullable().meta(BATCH), compaction };

export const batchingConfigPatch = {
  batch: patchOf(batch.shape).nullish().meta(BATCH),
  compaction: compaction.nullish(),
};

export const DEFAULT_BATCHING_CONFIG = { batch: null, compaction: false };
