import { publicId } from "@/lib/contract/ids";
import { cancelDeliveries } from "@/lib/engine/sql/end-deliveries";
import { loadMessages } from "@/lib/engine/sql/load-messages";
import { signedRequest } from "@/lib/engine/webhook/attempt";
import { destinationOf } from "@/lib/engine/webhook/destination";
import type { Endpoint } from "@/lib/infra/database/generated/client";
import type { Runtime } from "@/lib/infra/runtime";
import { giveBack, saveHanded, type PullLease } from "./sql";

/** Signing has no use for an address, and nothing is sent. */
const NOWHERE = "https://pull.invalid/";

/** Signs what was leased as a push would be signed. Custom headers stay out, since their values are never shown. */
export async function handOut(runtime: Runtime, endpoint: Endpoint, leases: PullLease[]) {
  const { db } = runtime;
  const destination = destinationOf(runtime, { ...endpoint, url: NOWHERE });
  const messages = await loadMessages(
    db,
    leases.map(({ delivery }) => delivery.eventId),
  );
  const pulled = [];
  for (const [index, lease] of leases.entries()) {
    const { deliveryId, attempts } = lease.delivery;
    const message = messages[index];
    if (!message) {
      await db.transaction((store) => cancelDeliveries(store, { deliveryId }, "payload_erased"));
      await giveBack(db, [lease]);
      continue;
    }
    const attempt = { id: lease.attemptId, deliveryId, number: attempts + 1 };
    const { headers, ownHeaders, format, body } = signedRequest(destination, message, attempt);
    lease.handed = { ownHeaders, format, deliverAt: message.deliverAt };
    pulled.push({ delivery_id: publicId("dlv", deliveryId), headers, body: body.toString() });
  }
  await saveHanded(db, leases);
  return pulled;
}
