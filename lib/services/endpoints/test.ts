import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import { destinationOf } from "@/lib/engine/webhook/destination";
import { presentAttempt } from "@/lib/services/deliveries/present-attempt";
import { checkSize } from "@/lib/engine/publish/draft";
import { exampleOf } from "@/lib/services/event-types/record";
import { service } from "@/lib/services/service";
import { pushedTo } from "./kind";
import { changeEndpoint, findEndpoint } from "./record";
import { sendTest, TEST_TYPE } from "./send-test";

export const testEndpoint = service(
  operations.endpoints.test,
  async ({ id, type = TEST_TYPE, data }, { actor }, context) => {
    checkSize("data", Buffer.byteLength(data?.text ?? ""), LIMITS.dataBytes);
    const destination = destinationOf(context, pushedTo(await findEndpoint(context.db, actor, id)));
    const payload = data?.text ?? (await exampleOf(context.db, type));
    const { attempt, message } = await sendTest(destination, type, payload);
    await changeEndpoint(context, actor, id, async (change) => {
      if (!attempt.failure) await change.touchLane({ mend: true });
      await change.audit("endpoint.tested", {
        type: message.type,
        http_status: attempt.reply?.status ?? null,
      });
    });
    return presentAttempt(attempt, message, context.processName);
  },
);
