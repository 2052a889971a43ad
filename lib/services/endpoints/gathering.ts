import { invalidField } from "@/lib/contract/errors";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";

/** Refuses settings that batches or compaction cannot work with. */
export function checkGathering({ batch, compaction, ordering, format }: DeliveryConfig): void {
  if (compaction && ordering !== "key") {
    throw invalidField(
      "config.compaction",
      'Compaction works on the line of each ordering key. Set ordering to "key", or turn compaction off.',
    );
  }
  if (batch && format !== "envelope") {
    throw invalidField(
      "config.batch",
      `In a batch, the format "${format}" leaves no way to tell the events apart. Use "envelope", or turn batches off.`,
    );
  }
}
