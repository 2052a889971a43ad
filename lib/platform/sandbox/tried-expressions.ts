import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Report, Task } from "./protocol";

/** Each tenant has its own allowance, or one could make everybody's expressions new again. */
const MOST_OF_A_TENANT = 200;

/** The expressions whose latest run for a tenant stayed within the limits. */
export class TriedExpressions {
  private readonly digests = new LRUCache<number, Set<string>>({ max: 10_000 });
  /** A waiting task is asked about at every turn. */
  private readonly known = new WeakMap<Task, string>();

  has(tenantId: number, task: Task): boolean {
    return this.digests.get(tenantId)?.has(this.digestOf(task)) ?? false;
  }

  note(tenantId: number, task: Task, { isUnfinished, isSpent }: Report): void {
    const hasFailed = isUnfinished || isSpent;
    if (!hasFailed && !task.input) return;
    const digests = this.digests.get(tenantId) ?? new Set();
    digests.delete(this.digestOf(task));
    if (!hasFailed) digests.add(this.digestOf(task));
    if (digests.size > MOST_OF_A_TENANT) digests.delete(digests.values().next().value!);
    this.digests.set(tenantId, digests);
  }

  private digestOf(task: Task): string {
    if (!this.known.has(task)) this.known.set(task, hash("sha256", task.expression, "base64"));
    return this.known.get(task)!;
  }
}
