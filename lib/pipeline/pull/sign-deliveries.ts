import { publicId } from "@/lib/contract/ids";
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

/** Signing has no use for an address, and nothing is sent. */
const NOWHERE = "https://pull.invalid/";
/** Only transformations take this long. What is left by then waits for the next pull. */
const LONGEST_MS = 500;

/** Signs what was leased as a push would be signed. Custom headers stay out, since their values are never shown. */
export async function signLeasedDeliveries(
  runtime: Runtime,
  endpoint: Endpoint,
  leases: PullLease[],
  leaseMs: number,
) {
  const { db, transformer } = runtime;
  const destination = createEndpointClient(runtime, { ...endpoint, url: NOWHERE });
  const messages = await loadMessages(
    db,
    leases.map(({ delivery }) => delivery.eventId),
  );
  const pulled = new Map<PullLease, { delivery_id: string; headers: Record<string, string>; body: string }>();
  const deadline = Date.now() + LONGEST_MS;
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
      destination.config,
      stored,
    );
    if (failure) {
      await recordTransformFailure(runtime, endpoint.id, lease, failure);
      continue;
    }
    const attempt = { id: lease.attemptId, deliveryId, number: attempts + 1 };
    const { headers, ownHeaders, format, body } = signedRequest(destination, message, attempt);
    lease.handed = {
      ownHeaders,
      format,
      deliverAt: message.deliverAt,
      body: message.transformed?.toString("base64"),
    };
    pulled.set(lease, { delivery_id: publicId("dlv", deliveryId), headers, body: body.toString() });
    bytes += body.length;
  }
  const started = await startPullLeases(db, [...pulled.keys()], leaseMs);
  const left = leases.filter((lease) => !started.includes(lease));
  if (left.length > 0) await releasePullLeases(db, matchesLeases(left));
  return started.map((lease) => pulled.get(lease)!);
}
