import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { EndpointSecrets } from "@/lib/pipeline/delivery/endpoint-config";
import type { Endpoint } from "@/lib/platform/database/generated/client";

/** What a user can set on an endpoint, with its secrets decrypted. */
export interface EndpointSettings
  extends EndpointSecrets, Pick<Endpoint, "kind" | "url" | "description" | "paused" | "verification"> {
  config: Partial<DeliveryConfig>;
}
