import { invalidField } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { FORMATS } from "@/lib/engine/webhook/formats";
import { messageOfStored } from "@/lib/engine/webhook/message";
import { testMessage } from "@/lib/services/endpoints/send-test";
import { findUnerased } from "@/lib/services/events/get";
import { service } from "@/lib/services/service";
import { runFor } from "./run";

export const previewTransformation = service(
  operations.transformations.preview,
  async ({ transformation, format, event_id, type, data }, { actor }, context) => {
    const { db, settings } = context;
    if (event_id && (type ?? data)) throw invalidField("event_id", "Give either this, or type and data.");
    const message = event_id
      ? messageOfStored(await findUnerased(db, actor, event_id))
      : await testMessage(db, type, data);
    const input = FORMATS[format ?? settings.endpointDefaults.format].body(message);
    const { body, failure } = await runFor(context, actor, { expression: transformation, input });
    return {
      input: input.toString(),
      body: body?.toString() ?? null,
      error_type: failure?.type ?? null,
      error: failure?.message ?? null,
    };
  },
);
