import { publicId } from "@/lib/contract/ids";
import { cancelDeliveries } from "@/lib/engine/sql/end-deliveries";
import { loadMessages } from "@/lib/engine/sql/load-messages";
import { signedRequest } from "@/lib/engine/webhook/attempt";
import { destinationOf } from "@/lib/engine/webhook/destination";
import { transform } from "@/lib/engine/webhook/transform";
import type { Endpoint } from "@/lib/infra/database/generated/client";
import type { Runtime } from "@/lib/infra/runtime";
import { failUnsent } from "./settle";
import { giveBack, isOneOf, startLeases, type PullLease } from "./sql";
import { MOST_BYTES } from "./take";

/** Signing has no use for an address, and nothing is sent. */
const NOWHERE = "https://pull.invalid/";
/** Only transformations take this long. What is left by then waits for the next pull. */
const LONGEST_MS = 500;

/** Signs what was leased as a push would be signed. Custom headers stay out, since their values are never shown. */
export async function handOut(runtime: Runtime, endpoint: Endpoint, leases: PullLease[], leaseMs: number) {
  const { db, transformer } = runtime;
  const destination = destinationOf(runtime, { ...endpoint, url: NOWHERE });
  const messages = await loadMessages(
    db,
    leases.map(({ delivery }) => delivery.eventId),
  );
  const pulled = new Map<PullLease, { delivery_id: string; headers: Record<string, string>; body: string }>();
  const deadline = Date.now() + LONGEST_MS;
  let bytes = 0;
  for (const [index, lease] of leases.entries()) {
    if (bytes > MOST_BYTES || Date.now() > deadline) break;
    const { deliveryId, attempts } = lease.delivery;
    const stored = messages[index];
    if (!stored) {
      await db.transaction((store) => cancelDeliveries(store, { deliveryId }, "payload_erased"));
      continue;
    }
    const { message, failure } = await transform(transformer, endpoint.tenantId, destination.config, stored);
    if (failure) {
      await failUnsent(runtime, endpoint.id, lease, failure);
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
  const started = await startLeases(db, [...pulled.keys()], leaseMs);
  const left = leases.filter((lease) => !started.includes(lease));
  if (left.length > 0) await giveBack(db, isOneOf(left));
  return started.map((lease) => pulled.get(lease)!);
}
