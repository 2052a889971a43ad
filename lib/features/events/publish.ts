import { invalidField } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { collectBatchErrors } from "./batch-errors";
import { draftOf } from "./draft";
import { eventKeyForRequest } from "@/lib/features/idempotency/event-key";

export const publishEvent = service(operations.events.publish, async (event, caller, { publisher }) => {
  const header = caller.idempotencyKey;
  if (header !== undefined && (event.idempotency_key ??= header) !== header) {
    throw invalidField(
      "idempotency_key",
      "The key differs from the Idempotency-Key header. Send either the field or the header.",
    );
  }
  const [receipt] = await publisher.publish([draftOf(event, caller, "")]);
  return receipt!;
});

export const publishBatch = service(operations.events.publishBatch, async ({ events }, caller, context) => {
  // The idempotency record is saved only after the commit, so an outage can lose the record. An event's key is committed with the event.
  const requestKey = caller.idempotentRequest && eventKeyForRequest(caller.idempotentRequest.id);
  if (requestKey) events.forEach((event, index) => (event.idempotency_key ??= `${requestKey}:${index}`));
  try {
    const drafts = events.map((event, index) => draftOf(event, caller, `events.${index}.`));
    return { data: await context.publisher.publish(drafts) };
  } catch (error) {
    throw await collectBatchErrors(error, { events }, caller, context);
  }
});
