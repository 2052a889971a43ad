import type { z } from "zod";
import type { newEvent } from "@/lib/contract/schemas/new-event";
import { draftEvent, type Draft } from "@/lib/engine/publish/draft";
import { tenantNamed } from "@/lib/services/access/tenant-scope";
import type { Caller } from "@/lib/services/service";

export function draftOf(
  event: z.output<typeof newEvent>,
  { actor, traceparent }: Caller,
  field: string,
): Draft {
  const tenant = tenantNamed(actor, event.tenant, `${field}tenant`);
  return draftEvent(event, { tenant, tenantId: actor.tenant?.id, traceparent, field });
}
