import { publicId } from "@/lib/contract/ids";
import { withoutHeld } from "@/lib/pipeline/delivery/holds/without-held";
import { cancelDeliveries } from "@/lib/pipeline/delivery/sql/end-deliveries";
import { loadMessages } from "@/lib/pipeline/delivery/sql/load-messages";
import { signedRequest } from "@/lib/pipeline/delivery/request/send-attempt";
import { createEndpointClient } from "@/lib/pipeline/delivery/request/endpoint-client";
import { transformMessage } from "@/lib/pipeline/transform/transform-message";
import type { Endpoint } from "@/lib/platform/database/generated/client";
import type { Runtime } from "@/lib/platform/process/runtime";
import { recordTransformFailure } from "./end-leases";
import { releasePullLeases, matchesLeases, startPullLeases, type PullLease } from "./sql/pull-leases";
import { MAX_PULL_BYTES } from "./lease-deliveries";

/** Signing does not use the URL, and no request is sent. */
const PLACEHOLDER_URL = "https://pull.invalid/";
/** Only transformations take this long. The remaining deliveries wait for the next pull. */
const TIME_LIMIT_MS = 500;

/** Signs leased deliveries like webhook requests. Custom headers are omitted, since their values are never shown. */
export async function signLeasedDeliveries(
  runtime: Runtime,
  endpoint: Endpoint,
  leases: PullLease[],
  leaseMs: number,
) {
  const { db, transformer } = runtime;
  const client = createEndpointClient(runtime, { ...endpoint, url: PLACEHOLDER_URL });
  const messages = await loadMessages(
    db,
    leases.map(({ delivery }) => delivery.eventId),
  );
  const pulled = new Map<PullLease, { delivery_id: string; headers: Record<string, string>; body: string }>();
  const deadline = Date.now() + TIME_LIMIT_MS;
  let bytes = 0;
  for (const [index, lease] of leases.entries()) {
    if (bytes > MAX_PULL_BYTES || Date.now() > deadline) break;
    const { deliveryId, attempts } = lease.delivery;
    const stored = messages[index];
    if (!stored) {
      await db.transaction((store) => cancelDeliveries(store, { deliveryId }, "payload_erased"));
      continue;
    }
    const { message, failure } = await transformMessage(
      transformer,
      endpoint.tenantId,
      client.config,
      stored,
    );
    if (failure) {
      await recordTransformFailure(runtime, endpoint.id, lease, failure);
      continue;
    }
    const attempt = { id: lease.attemptId, deliveryId, number: attempts + 1 };
    const { headers, ownHeaders, format, body } = signedRequest(client, message, attempt);
    lease.handed = {
      ownHeaders,
      format,
      deliverAt: message.deliverAt,
      body: message.transformed?.toString("base64"),
    };
    pulled.set(lease, { delivery_id: publicId("dlv", deliveryId), headers, body: body.toString() });
    bytes += body.length;
  }
  let signed = [...pulled.keys()];
  // A hold may have been placed during a slow transformation.
  if (Date.now() > deadline) {
    const [free] = await withoutHeld(db, [signed.map(({ delivery }) => delivery)]);
    signed = signed.filter(({ delivery }) => free!.includes(delivery));
  }
  const started = await startPullLeases(db, signed, leaseMs);
  const unsent = leases.filter((lease) => !started.includes(lease));
  if (unsent.length > 0) await releasePullLeases(db, matchesLeases(unsent));
  return started.map((lease) => pulled.get(lease)!);
}
