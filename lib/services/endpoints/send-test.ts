import { newUuid } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { RawJson } from "@/lib/contract/raw-json";
import { checkSize } from "@/lib/engine/publish/draft";
import { sendAttempt, type Attempt } from "@/lib/engine/webhook/attempt";
import { sendBatch } from "@/lib/engine/webhook/batch-request";
import { withHeaders, type Destination } from "@/lib/engine/webhook/destination";
import { messageOf, type Message } from "@/lib/engine/webhook/message";
import { transform, unsentAttempt } from "@/lib/engine/webhook/transform";
import type { Database } from "@/lib/infra/database/database";
import type { Runtime } from "@/lib/infra/runtime";
import { sampleFor, type Wanted } from "@/lib/services/event-types/sample";

/** Marks a test request in every format, also those whose body has no place for it. */
export const TEST_HEADERS = { "webhook-test": "true" };

export async function testMessage(
  db: Database,
  type = "webhook.test",
  data?: RawJson,
  wanted?: Wanted,
): Promise<Message> {
  checkSize("data", Buffer.byteLength(data?.text ?? ""), LIMITS.dataBytes);
  const { version, example } = await sampleFor(db, type, wanted);
  const payload = data?.text ?? example ?? '{"message":"This is a test."}';
  return messageOf({ id: newUuid(), type, version, data: payload, test: true });
}

/** Sends a signed event straight from this process. It is neither stored nor retried. */
export async function sendTest(
  { transformer }: Runtime,
  tenantId: number,
  endpoint: Destination,
  original: Message,
): Promise<Attempt> {
  const destination = withHeaders(endpoint, TEST_HEADERS);
  const deliveryId = newUuid();
  if (destination.config.batch)
    return (await sendBatch(destination, [{ message: original, deliveryId, number: 1 }]))[0]!;
  const { message, failure } = await transform(transformer, tenantId, destination.config, original);
  if (failure) return unsentAttempt(destination.url, deliveryId, 1, failure);
  return sendAttempt(destination, message, deliveryId, 1);
}
