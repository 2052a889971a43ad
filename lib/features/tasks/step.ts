import type { Store } from "@/lib/platform/database/database";
import type { Prisma, Task } from "@/lib/platform/database/generated/client";
import type { Settings } from "@/lib/platform/config/settings";

/** After this a task starts with the count so far, and its worker counts the rest. */
export const COUNT_TIMEOUT_MS = 2000;

export interface TaskProgress {
  /** Written to the task in the transaction of the step. */
  change: Prisma.TaskUpdateManyMutationInput;
  /** To wake after the commit. */
  lanes?: string[];
}

/** Runs one batch of a task whose row is locked. Returns null if the task has to wait. */
export type TaskStep = (transaction: Store, task: Task, settings: Settings) => Promise<TaskProgress | null>;
