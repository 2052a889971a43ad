import { LRUCache } from "lru-cache";
import type { Report, Task } from "./protocol";

const MOST_CHARACTERS = 4_000_000;

const keyOf = (tenantId: number, { expression }: Task) => `${tenantId} ${expression}`;

/** The expressions whose latest run for a tenant stayed within the limits. */
export class TriedExpressions {
  private readonly keys = new LRUCache<string, true>({
    max: 10_000,
    maxSize: MOST_CHARACTERS,
    sizeCalculation: (_value, key) => key.length,
  });

  has(tenantId: number, task: Task): boolean {
    return this.keys.has(keyOf(tenantId, task));
  }

  note(tenantId: number, task: Task, { isUnfinished, isSpent }: Report): void {
    if (isUnfinished || isSpent) this.keys.delete(keyOf(tenantId, task));
    else if (task.input) this.keys.set(keyOf(tenantId, task), true);
  }
}
