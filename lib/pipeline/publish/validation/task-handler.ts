import { HookhaulError, type FieldError } from "@/lib/contract/errors";
import { isTimeout } from "@/lib/platform/async/time-limit";
import { rebuildInterruptedRegex } from "./ajv/linear-regex";

/** Empty if the task timed out or overflowed the stack. */
export interface TaskResult {
  result?: unknown;
  errors?: FieldError[] | undefined;
  expired?: true;
}

/**
 * Makes the default export of a thread's entry point. An error fails only its own task, not the batch.
 *
 * `work` enforces its timeout with `runWithTimeLimit`. Piscina's abort signal would count time in the queue, and would
 * terminate the thread with all of its compiled schemas.
 */
export const taskHandler =
  <Input>(work: (input: Input) => unknown) =>
  (tasks: { input: Input; deadline?: bigint }[]) =>
    tasks.map(({ input, deadline }): TaskResult | Error => {
      if (deadline && process.hrtime.bigint() > deadline) return { expired: true };
      try {
        return { result: work(input) };
      } catch (error) {
        if (error instanceof HookhaulError) return { errors: error.errors };
        return isTimeout(error) || error instanceof RangeError ? {} : (error as Error);
      } finally {
        rebuildInterruptedRegex();
      }
    });
