import { HookhaulError, invalidField } from "@/lib/contract/errors";
import type { Result, Task } from "@/lib/platform/sandbox/protocol";
import type { Actor } from "@/lib/features/auth/actor";
import type { Context } from "@/lib/features/common/service";

const MOST_WAITING = 8;
/** No tenant has these ids. Admins save for every tenant, which must not wait for a runaway that one of them looks at. */
const ADMINS = { running: 0, saving: -1 };

/** Runs a task while its caller waits. What is not the expression's fault is thrown. */
export async function runTransformation({ transformer }: Context, actor: Actor, task: Task): Promise<Result> {
  if (actor.tenant && transformer.waitingOf(actor.tenant.id) >= MOST_WAITING) {
    const detail = `${MOST_WAITING} of this tenant's transformations are waiting to run. Try again when they are done.`;
    throw new HookhaulError("rate_limited", detail, { retryAfterS: 1 });
  }
  const result = await transformer.run(
    actor.tenant?.id ?? (task.input ? ADMINS.running : ADMINS.saving),
    task,
  );
  if (result.failure?.type !== "transformation_unavailable") return result;
  throw new HookhaulError("unavailable", `${result.failure.message} Try again.`, { retryAfterS: 1 });
}

/** Even parsing is left to a sandbox, since a tenant decides how much work it is. */
export async function checkTransformation(
  context: Context,
  actor: Actor,
  expression: string | false | null | undefined,
) {
  if (!expression) return;
  const { failure } = await runTransformation(context, actor, { expression });
  if (failure) throw invalidField("config.transformation", failure.message);
}
