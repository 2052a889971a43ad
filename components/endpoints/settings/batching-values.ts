import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { BATCH_DEFAULTS, type BatchConfig } from "@/lib/contract/schemas/batching-config";

export function batchingValues({ batch, compaction }: DeliveryConfig) {
  const override = (key: keyof BatchConfig) =>
    batch && batch[key] !== BATCH_DEFAULTS[key] ? String(batch[key]) : "";
  return {
    "config.batch": batch ? "on" : "off",
    "config.batch.max_events": override("max_events"),
    "config.batch.max_bytes": override("max_bytes"),
    "config.batch.wait_ms": override("wait_ms"),
    "config.compaction": compaction ? "on" : "off",
  };
}

type Values = ReturnType<typeof batchingValues>;

export const isHiddenBatchPart = (name: string, values: Values) =>
  name.startsWith("config.batch.") && values["config.batch"] === "off";

export const parseBatch = (parseNumber: (name: keyof Values) => number | undefined) => ({
  max_events: parseNumber("config.batch.max_events") ?? null,
  max_bytes: parseNumber("config.batch.max_bytes") ?? null,
  wait_ms: parseNumber("config.batch.wait_ms") ?? null,
});
