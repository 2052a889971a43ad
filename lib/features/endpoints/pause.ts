import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { keepPausedAfterReplay } from "@/lib/features/replays/resume";
import { presentEndpoint } from "./present";
import { changeEndpoint } from "./store";

export const pauseEndpoint = service(operations.endpoints.pause, ({ id }, { actor }, context) =>
  changeEndpoint(context, actor, id, async (change) => {
    await keepPausedAfterReplay(change.transaction, change.endpoint.id);
    await change.write({ paused: true });
    await change.invalidateLane();
    await change.audit("endpoint.paused");
    return presentEndpoint(context, await change.reload(), actor);
  }),
);

export const resumeEndpoint = service(operations.endpoints.resume, ({ id }, { actor }, context) =>
  changeEndpoint(context, actor, id, async (change) => {
    await change.write({ paused: false, disabledReason: null });
    await change.invalidateLane({ resetBreaker: true });
    await change.audit("endpoint.resumed");
    return presentEndpoint(context, await change.reload(), actor);
  }),
);
