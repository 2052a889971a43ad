import { createdAt, publicId } from "@/lib/contract/ids";
import { MASK } from "@/lib/contract/limits";
import type { EndpointReply } from "@/lib/contract/schemas/endpoint";
import { configOf, openSecrets, statusOf } from "@/lib/engine/endpoint";
import { currentState } from "@/lib/engine/policy/lane-state";
import type { Runtime } from "@/lib/infra/runtime";
import type { EndpointRecord } from "./record";
import { maskedUrl } from "./url";

export function presentEndpoint({ settings, vault }: Runtime, endpoint: EndpointRecord): EndpointReply {
  const { headers, credentials } = openSecrets(vault, endpoint);
  const { lane, verification } = endpoint;
  const failingSince = lane && currentState(lane.state, lane.mends, Date.now()).failingSince;
  return {
    id: publicId("ep", endpoint.id),
    tenant: endpoint.tenant.externalId!,
    url: maskedUrl({ url: endpoint.url, credentials }),
    description: endpoint.description,
    event_types: endpoint.subscriptions.map(({ eventType }) => eventType),
    verify_url: verification === "post" ? "post" : verification === "get",
    paused: endpoint.paused,
    config: {
      ...configOf(settings, endpoint),
      headers: Object.fromEntries(Object.keys(headers).map((name) => [name, MASK])),
    },
    status: statusOf(endpoint),
    status_reason: endpoint.disabledReason ?? endpoint.unverifiedReason,
    failing_since: failingSince ? new Date(failingSince).toISOString() : null,
    secret_rotated_at: endpoint.secretRotatedAt.toISOString(),
    created_at: createdAt(endpoint.id),
    updated_at: endpoint.updatedAt.toISOString(),
  };
}
