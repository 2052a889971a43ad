import { createdAt, publicId } from "@/lib/contract/ids";
import type { Scope } from "@/lib/contract/permissions";
import type { ApiKey } from "@/lib/platform/database/generated/client";

export function presentApiKey(
  { id, name, scopes, endpointId, hint }: ApiKey,
  tenant: string | null | undefined,
) {
  return {
    id: publicId("key", id),
    name,
    tenant: tenant ?? null,
    scopes: scopes as Scope[],
    endpoint_id: endpointId && publicId("ep", endpointId),
    hint,
    created_at: createdAt(id),
  };
}
