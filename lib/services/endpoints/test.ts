import { operations } from "@/lib/contract/operations";
import { destinationOf } from "@/lib/engine/webhook/destination";
import { presentAttempt } from "@/lib/services/deliveries/present-attempt";
import { service } from "@/lib/services/service";
import { pushedTo } from "./kind";
import { changeEndpoint, findEndpoint } from "./record";
import { sendTest, testMessage } from "./send-test";

export const testEndpoint = service(
  operations.endpoints.test,
  async ({ id, type, version, data }, { actor }, context) => {
    const endpoint = pushedTo(await findEndpoint(context.db, actor, id));
    const message = await testMessage(context.db, type, data, { version, endpointId: endpoint.id });
    const attempt = await sendTest(context, endpoint.tenantId, destinationOf(context, endpoint), message);
    await changeEndpoint(context, actor, id, async (change) => {
      if (!attempt.failure) await change.touchLane({ mend: true });
      await change.audit("endpoint.tested", {
        type: message.type,
        http_status: attempt.reply?.status ?? null,
      });
    });
    return presentAttempt(context, actor, { ...attempt, workerName: context.processName }, message);
  },
);
