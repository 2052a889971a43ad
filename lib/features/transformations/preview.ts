import { invalidField } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { FORMATS } from "@/lib/pipeline/delivery/request/formats";
import { messageOfStoredEvent } from "@/lib/pipeline/delivery/request/message";
import { testMessage } from "@/lib/features/endpoints/test-message";
import { findEventWithPayload } from "@/lib/features/events/get";
import { service } from "@/lib/features/common/service";
import { runTransformation } from "./run";

export const previewTransformation = service(
  operations.transformations.preview,
  async ({ transformation, format, event_id, type, data }, { actor }, context) => {
    const { db, settings } = context;
    if (event_id && (type ?? data))
      throw invalidField("event_id", "Send either event_id, or type and data, but not both.");
    const message = event_id
      ? messageOfStoredEvent(await findEventWithPayload(db, actor, event_id))
      : await testMessage(db, type, data);
    const input = FORMATS[format ?? settings.endpointDefaults.format].body(message);
    const { body, failure } = await runTransformation(context, actor, { expression: transformation, input });
    return {
      input: input.toString(),
      body: body?.toString() ?? null,
      error_type: failure?.type ?? null,
      error: failure?.message ?? null,
    };
  },
);
