import { newUuid } from "@/lib/contract/ids";
import { sendAttempt } from "@/lib/engine/webhook/attempt";
import { sendBatch } from "@/lib/engine/webhook/batch-request";
import type { Destination } from "@/lib/engine/webhook/destination";
import { messageOf } from "@/lib/engine/webhook/message";

export const TEST_TYPE = "webhook.test";

/** Sends a signed event straight from this process. It is neither stored nor retried. */
export async function sendTest(
  destination: Destination,
  type = TEST_TYPE,
  data = '{"message":"This is a test."}',
) {
  const message = messageOf({ id: newUuid(), type, data: Buffer.from(data), test: true });
  if (destination.config.batch) {
    const [attempt] = await sendBatch(destination, [{ message, deliveryId: newUuid(), number: 1 }]);
    return { message, attempt: attempt! };
  }
  return { message, attempt: await sendAttempt(destination, message, newUuid(), 1) };
}
