import { invalidField } from "@/lib/contract/errors";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { EndpointSettings } from "./types";

/** Rejects settings that batches or compaction cannot work with. */
export function checkBatchingConfig(kind: EndpointSettings["kind"], config: DeliveryConfig): void {
  if (config.compaction && config.ordering !== "key") {
    throw invalidField(
      "config.compaction",
      'Compaction applies to the deliveries that share an ordering key. Set ordering to "key", or turn compaction off.',
    );
  }
  // A pull endpoint keeps its batch setting unused, until a switch to push checks it.
  const conflict = kind === "push" && config.batch && batchingConflict(config);
  if (conflict) throw invalidField("config.batch", `${conflict}, or turn batches off.`);
}

function batchingConflict({ format, legacy_signature, transformation }: DeliveryConfig): string | undefined {
  if (transformation) return "A transformation shapes the request for one event. Set transformation to false";
  if (format === "raw" || format === "cloudevents-binary")
    return `In the format "${format}", the events of a batch would have no ids. Use "envelope" or "cloudevents"`;
  const perEvent = /\{(type|idempotency_key)\}/.exec(JSON.stringify(legacy_signature))?.[0];
  return perEvent && `A batch has no single ${perEvent}. Remove that placeholder from legacy_signature`;
}
