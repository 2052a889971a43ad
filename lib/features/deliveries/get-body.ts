import { conflict, HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import { operations } from "@/lib/contract/operations";
import { RawJson } from "@/lib/contract/raw-json";
import type { Format } from "@/lib/contract/schemas/format-config";
import { isTransformationError } from "@/lib/contract/transformation";
import { deliveryConfigOf } from "@/lib/pipeline/delivery/endpoint-config";
import { FORMATS } from "@/lib/pipeline/delivery/request/formats";
import { messageOfStoredEvent, type Message } from "@/lib/pipeline/delivery/request/message";
import type { Actor } from "@/lib/features/auth/actor";
import { findEventWithPayload } from "@/lib/features/events/get";
import { service, type Context } from "@/lib/features/common/service";
import { runTransformation } from "@/lib/features/transformations/run";
import { findDelivery } from "./present";

export const getDeliveryBody = service(operations.deliveries.body, async (input, { actor }, context) => {
  const { db } = context;
  const { id, event_id, endpoint_id } = await findDelivery(db, actor, input.id);
  const message = messageOfStoredEvent(await findEventWithPayload(db, actor, publicId("evt", event_id)));
  const attempt = await db.prisma.attempt.findFirst({
    where: { deliveryId: id, number: input.attempt_number },
    select: { format: true, requestBody: true, errorType: true },
    orderBy: { id: "desc" },
  });
  if (!attempt && input.attempt_number !== undefined) {
    throw new HookhaulError(
      "not_found",
      `This delivery has no attempt ${input.attempt_number}. List its attempts with GET /v1/deliveries/${input.id}.`,
    );
  }
  if (isTransformationError(attempt?.errorType)) {
    throw conflict(
      "This attempt has no request body, because its transformation failed. See the attempt's error for the cause.",
    );
  }
  const body = attempt
    ? (attempt.requestBody ?? FORMATS[(attempt.format ?? "envelope") as Format].body(message))
    : await bodyToSend(context, actor, endpoint_id, message);
  return new RawJson(Buffer.from(body).toString());
});

async function bodyToSend(
  context: Context,
  actor: Actor,
  endpointId: string,
  message: Message,
): Promise<Buffer> {
  const { db, settings } = context;
  const endpoint = await db.prisma.endpoint.findUnique({
    where: { id: endpointId },
    select: { config: true },
  });
  const { format, transformation } = deliveryConfigOf(settings, endpoint ?? { config: {} });
  const input = FORMATS[format].body(message);
  if (!transformation) return input;
  const { body, failure } = await runTransformation(context, actor, { expression: transformation, input });
  if (failure) throw conflict(`Nothing would be sent. ${failure.message}`);
  return body;
}
