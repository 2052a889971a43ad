import { invalidField } from "@/lib/contract/errors";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { Endpoint } from "@/lib/infra/database/generated/client";

/** Refuses a transformation where it would not run, so that no receiver gets another body than it was promised. */
export function checkTransformationFits(
  kind: Endpoint["kind"],
  { transformation, batch }: DeliveryConfig,
): void {
  if (!transformation || (kind === "push" && !batch)) return;
  throw invalidField(
    "config.transformation",
    `A transformation shapes the request for one event, and ${kind === "pull" ? "a pull endpoint" : "a batch"} has none. Turn one of the two off.`,
  );
}
