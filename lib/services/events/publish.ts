import type { z } from "zod";
import { invalidField } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import type { newEvent } from "@/lib/contract/schemas/new-event";
import { draftEvent, type Draft } from "@/lib/engine/publish/draft";
import { tenantNamed } from "@/lib/services/access/tenant-scope";
import { service, type Caller } from "@/lib/services/service";
import { keyOfRequest } from "./request-key";

export const publishEvent = service(operations.events.publish, async (event, caller, { publisher }) => {
  const header = caller.idempotencyKey;
  if (header !== undefined && (event.idempotency_key ??= header) !== header) {
    throw invalidField(
      "idempotency_key",
      "It differs from the Idempotency-Key header. Give only one of them.",
    );
  }
  const [receipt] = await publisher.publish([draftOf(event, caller, "")]);
  return receipt!;
});

export const publishBatch = service(
  operations.events.publishBatch,
  async ({ events }, caller, { publisher }) => {
    // The reply is kept only after the commit, so an outage can lose it. An event's key is committed with the event.
    const requestKey = caller.keyed && keyOfRequest(caller.keyed.id);
    const drafts = events.map((event, index) => {
      if (requestKey) event.idempotency_key ??= `${requestKey}:${index}`;
      return draftOf(event, caller, `events.${index}.`);
    });
    return { data: await publisher.publish(drafts) };
  },
);

function draftOf(event: z.output<typeof newEvent>, { actor, traceparent }: Caller, field: string): Draft {
  const tenant = tenantNamed(actor, event.tenant, `${field}tenant`);
  return draftEvent(event, { tenant, tenantId: actor.tenant?.id, traceparent, field });
}
