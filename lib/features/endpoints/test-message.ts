import { newUuid } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { RawJson } from "@/lib/contract/raw-json";
import { checkSize } from "@/lib/pipeline/publish/draft";
import { sendAttempt, type Attempt } from "@/lib/pipeline/delivery/request/send-attempt";
import { sendBatch } from "@/lib/pipeline/delivery/request/send-batch";
import { createEndpointClient, withHeaders } from "@/lib/pipeline/delivery/request/endpoint-client";
import { messageOf, type Message } from "@/lib/pipeline/delivery/request/message";
import { transformMessage, failedTransformAttempt } from "@/lib/pipeline/transform/transform-message";
import type { Database } from "@/lib/platform/database/database";
import type { Endpoint } from "@/lib/platform/database/generated/client";
import type { Runtime } from "@/lib/platform/process/runtime";
import { findExample, type ExampleSelector } from "@/lib/features/event-types/example";

/** Marks a test request in every format, including those whose body has no field for it. */
export const TEST_HEADERS = { "webhook-test": "true" };

export async function testMessage(
  db: Database,
  type = "webhook.test",
  data?: RawJson,
  selector?: ExampleSelector,
): Promise<Message> {
  checkSize("data", Buffer.byteLength(data?.text ?? ""), LIMITS.dataBytes);
  const { version, example } = await findExample(db, type, selector);
  const payload = data?.text ?? example ?? '{"message":"This is a test."}';
  return messageOf({ id: newUuid(), type, version, data: payload, test: true });
}

/** Sends a signed event straight from this process. The event is neither stored nor retried. */
export async function sendTest(runtime: Runtime, endpoint: Endpoint, original: Message): Promise<Attempt> {
  const { transformer } = runtime;
  const client = withHeaders(createEndpointClient(runtime, endpoint), TEST_HEADERS);
  const deliveryId = newUuid();
  if (client.config.batch)
    return (await sendBatch(client, [{ message: original, deliveryId, number: 1 }]))[0]!;
  const { message, failure } = await transformMessage(
    transformer,
    endpoint.tenantId,
    client.config,
    original,
  );
  if (failure) return failedTransformAttempt(client.url, deliveryId, 1, failure);
  return sendAttempt(client, message, deliveryId, 1);
}
