import { invalidField } from "@/lib/contract/errors";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import { TRANSFORMATION_PRESETS } from "@/lib/contract/schemas/transformation";

/** With another format, a preset would silently post an empty message or the wrong content type. */
export function checkPreset({ transformation, format }: DeliveryConfig): void {
  if (format === "envelope" || !Object.values(TRANSFORMATION_PRESETS).some((each) => each === transformation))
    return;
  throw invalidField(
    "config.transformation",
    `This preset reads the envelope, and the format is "${format}". Set format to "envelope".`,
  );
}
