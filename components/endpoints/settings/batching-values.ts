import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { BATCH_DEFAULTS, type BatchConfig } from "@/lib/contract/schemas/batching-config";

export function batchingValues({ batch, compaction }: DeliveryConfig) {
  const own = (key: keyof BatchConfig) =>
    batch && batch[key] !== BATCH_DEFAULTS[key] ? String(batch[key]) : "";
  return {
    "config.batch": batch ? "on" : "off",
    "config.batch.max_events": own("max_events"),
    "config.batch.max_bytes": own("max_bytes"),
    "config.batch.wait_ms": own("wait_ms"),
    "config.compaction": compaction ? "on" : "off",
  };
}

type Values = ReturnType<typeof batchingValues>;

export const isHiddenBatchPart = (name: string, values: Values) =>
  name.startsWith("config.batch.") && values["config.batch"] === "off";

export const batchIn = (numberIn: (name: keyof Values) => number | undefined) => ({
  max_events: numberIn("config.batch.max_events") ?? null,
  max_bytes: numberIn("config.batch.max_bytes") ?? null,
  wait_ms: numberIn("config.batch.wait_ms") ?? null,
});
