import type { z } from "zod";
import type { newEvent } from "@/lib/contract/schemas/new-event";
import { draftEvent, type DraftEvent } from "@/lib/pipeline/publish/draft";
import { requestedTenant } from "@/lib/features/auth/tenant-scope";
import type { Caller } from "@/lib/features/common/service";

export function draftOf(
  event: z.output<typeof newEvent>,
  { actor, traceparent }: Caller,
  field: string,
): DraftEvent {
  const tenant = requestedTenant(actor, event.tenant, `${field}tenant`);
  return draftEvent(event, { tenant, tenantId: actor.tenant?.id, traceparent, field });
}
