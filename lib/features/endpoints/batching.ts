import { invalidField } from "@/lib/contract/errors";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";

/** Refuses settings that batches or compaction cannot work with. */
export function checkBatchingConfig(config: DeliveryConfig): void {
  if (config.compaction && config.ordering !== "key") {
    throw invalidField(
      "config.compaction",
      'Compaction works on the line of each ordering key. Set ordering to "key", or turn compaction off.',
    );
  }
  const obstacle = config.batch && obstacleToBatches(config);
  if (obstacle) throw invalidField("config.batch", `${obstacle}, or turn batches off.`);
}

function obstacleToBatches({ format, legacy_signature, transformation }: DeliveryConfig): string | undefined {
  if (transformation) return "A transformation shapes the request for one event. Set transformation to false";
  if (format === "raw" || format === "cloudevents-binary")
    return `In the format "${format}", the events of a batch would have no ids. Use "envelope" or "cloudevents"`;
  const perEvent = /\{(type|idempotency_key)\}/.exec(JSON.stringify(legacy_signature))?.[0];
  return perEvent && `A batch has no single ${perEvent}. Take that out of legacy_signature`;
}
