import { HookhaulError, invalidField } from "@/lib/contract/errors";
import type { Result, Task } from "@/lib/platform/sandbox/protocol";
import type { Actor } from "@/lib/features/auth/actor";
import type { Context } from "@/lib/features/common/service";

const MAX_QUEUED = 8;
/** No tenant has these ids. Saves have their own queue, so that they never wait for an admin's preview of a runaway expression. */
const ADMIN_QUEUES = { running: 0, saving: -1 };

/** Runs a task while its caller waits. Throws if the failure is not the expression's fault. */
export async function runTransformation({ transformer }: Context, actor: Actor, task: Task): Promise<Result> {
  if (actor.tenant && transformer.queueLength(actor.tenant.id) >= MAX_QUEUED) {
    const detail = `${MAX_QUEUED} of this tenant's transformations are waiting to run. Try again when they have finished.`;
    throw new HookhaulError("rate_limited", detail, { retryAfterS: 1 });
  }
  const result = await transformer.run(
    actor.tenant?.id ?? (task.input ? ADMIN_QUEUES.running : ADMIN_QUEUES.saving),
    task,
  );
  if (result.failure?.type !== "transformation_unavailable") return result;
  throw new HookhaulError("unavailable", `${result.failure.message} Try again.`, { retryAfterS: 1 });
}

/** Even parsing runs in a sandbox, because the tenant controls how long parsing takes. */
export async function checkTransformation(
  context: Context,
  actor: Actor,
  expression: string | false | null | undefined,
) {
  if (!expression) return;
  const { failure } = await runTransformation(context, actor, { expression });
  if (failure) throw invalidField("config.transformation", failure.message);
}
