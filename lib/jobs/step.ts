import type { Store } from "@/lib/infra/database/database";
import type { Prisma, Task } from "@/lib/infra/database/generated/client";
import type { Settings } from "@/lib/infra/settings";

export interface Progress {
  /** Written to the task in the transaction of the step. */
  change: Prisma.TaskUpdateManyMutationInput;
  /** To wake after the commit. */
  lanes?: string[];
}

/** Does one bounded page of a task whose row is locked. Null means that it must wait for something else. */
export type Step = (transaction: Store, task: Task, settings: Settings) => Promise<Progress | null>;
