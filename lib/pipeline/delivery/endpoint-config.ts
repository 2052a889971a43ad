import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { EndpointSecurity } from "@/lib/contract/schemas/endpoint-security";
import type { Endpoint } from "@/lib/platform/database/generated/client";
import type { Settings } from "@/lib/platform/config/settings";
import type { Vault } from "@/lib/platform/crypto/vault";

/** What `endpoints.secrets` holds. */
export interface EndpointSecrets {
  /** Newest first. Only the newest has no expiry. */
  signing: { secret: string; expiresAt?: number }[];
  headers: Record<string, string>;
  credentials: { username: string; password: string } | null;
  security?: EndpointSecurity;
}

export function encryptSecrets(vault: Vault, endpointId: string, secrets: EndpointSecrets) {
  return vault.encrypt(JSON.stringify(secrets), endpointId);
}

export function decryptSecrets(vault: Vault, endpoint: Pick<Endpoint, "id" | "secrets">): EndpointSecrets {
  return JSON.parse(vault.decrypt(endpoint.secrets, endpoint.id)) as EndpointSecrets;
}

export function deliveryConfigOf(settings: Settings, endpoint: Pick<Endpoint, "config">): DeliveryConfig {
  const defaults = settings.endpointDefaults;
  const config = { ...defaults, ...(endpoint.config as Partial<DeliveryConfig>) };
  const { schedule_ms, max_attempts } = config.retry_policy;
  const hasSchedule = schedule_ms !== undefined || max_attempts !== undefined;
  return hasSchedule
    ? config
    : { ...config, retry_policy: { ...defaults.retry_policy, ...config.retry_policy } };
}

export function endpointStatusOf(endpoint: Pick<Endpoint, "disabledReason" | "unverifiedReason" | "paused">) {
  if (endpoint.disabledReason !== null) return "disabled";
  if (endpoint.unverifiedReason !== null) return "pending_verification";
  return endpoint.paused ? "paused" : "active";
}
