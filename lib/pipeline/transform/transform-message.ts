import { newUuid } from "@/lib/contract/ids";
import type { DeliveryConfig } from "@/lib/contract/schemas/endpoint-config";
import type { Failure } from "@/lib/platform/sandbox/protocol";
import type { Transformer } from "@/lib/platform/sandbox/transformer";
import type { Attempt } from "@/lib/pipeline/delivery/request/send-attempt";
import { FORMATS } from "@/lib/pipeline/delivery/request/formats";
import type { Message } from "@/lib/pipeline/delivery/request/message";

type Transformed = { message: Message; failure?: never } | { failure: Failure; message?: never };

/** Adds the `transformed` body to the message, if the endpoint has a transformation. Never rejects. */
export async function transformMessage(
  transformer: Transformer,
  tenantId: number,
  { transformation: expression, format }: DeliveryConfig,
  message: Message,
): Promise<Transformed> {
  if (!expression) return { message };
  const { body, failure } = await transformer.run(tenantId, {
    expression,
    input: FORMATS[format].body(message),
  });
  return failure ? { failure } : { message: { ...message, transformed: body } };
}

/** The attempt that the delivery log shows for a failed transformation. */
export function failedTransformAttempt(
  url: string,
  deliveryId: string,
  number: number,
  failure: Failure,
): Attempt {
  return {
    id: newUuid(),
    deliveryId,
    number,
    url,
    ownHeaders: {},
    response: null,
    failure,
    durationMs: 0,
    timing: {},
  };
}
