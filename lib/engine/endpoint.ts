import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { Endpoint } from "@/lib/infra/database/generated/client";
import type { Settings } from "@/lib/infra/settings";
import type { Vault } from "@/lib/infra/vault";

/** What `endpoints.secrets` holds. */
export interface EndpointSecrets {
  /** Newest first. Only that one has no expiry. */
  signing: { secret: string; expiresAt?: number }[];
  headers: Record<string, string>;
  credentials: { username: string; password: string } | null;
}

export function sealSecrets(vault: Vault, endpointId: string, secrets: EndpointSecrets) {
  return vault.seal(JSON.stringify(secrets), endpointId);
}

export function openSecrets(vault: Vault, endpoint: Pick<Endpoint, "id" | "secrets">): EndpointSecrets {
  return JSON.parse(vault.open(endpoint.secrets, endpoint.id)) as EndpointSecrets;
}

export function configOf(settings: Settings, endpoint: Pick<Endpoint, "config">): DeliveryConfig {
  return { ...settings.endpointDefaults, ...(endpoint.config as Partial<DeliveryConfig>) };
}

export function statusOf(endpoint: Pick<Endpoint, "disabledReason" | "unverifiedReason" | "paused">) {
  if (endpoint.disabledReason !== null) return "disabled";
  if (endpoint.unverifiedReason !== null) return "pending_verification";
  return endpoint.paused ? "paused" : "active";
}
