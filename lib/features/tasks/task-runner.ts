import { sql, type Store } from "@/lib/platform/database/database";
import { logLevelFor } from "@/lib/platform/database/errors";
import type { TaskKind } from "@/lib/platform/database/generated/client";
import { withPartitions } from "@/lib/platform/database/partitions";
import type { Runtime } from "@/lib/platform/process/runtime";
import { broadcastStep } from "@/lib/features/broadcasts/task";
import { cancellationStep } from "@/lib/features/cancellations/task";
import { purgeStep } from "@/lib/features/tenants/purge-task";
import { replayStep } from "@/lib/features/replays/task";
import type { TaskProgress, TaskStep } from "./step";

const STEPS: Record<TaskKind, TaskStep> = {
  replay: replayStep,
  broadcast: broadcastStep,
  purge: purgeStep,
  cancellation: cancellationStep,
};

const WAIT_MS = 500;
const MAX_BACKOFF_MS = 60_000;

interface BackoffState {
  /** When the task's last batch ended, or the end of its backoff. */
  readyAt: number;
  failures: number;
}

/** Runs tasks one batch at a time. Safe to run on several workers at once. */
export class TaskRunner {
  private backoffs = new Map<string, BackoffState>();

  constructor(
    private readonly runtime: Runtime,
    private readonly stopping: AbortSignal,
  ) {}

  /** Runs one batch per tenant, and one per kind of task without a tenant. Returns false if no task was ready. */
  async runOnce(): Promise<boolean> {
    const tasks = await this.runtime.db.prisma.task.findMany({
      where: { status: "running" },
      select: { id: true, kind: true, tenantId: true },
      orderBy: { id: "asc" },
    });
    this.backoffs = new Map(
      tasks.map(({ id }) => [id, this.backoffs.get(id) ?? { readyAt: 0, failures: 0 }]),
    );
    const readyAt = ({ id }: { id: string }) => this.backoffs.get(id)!.readyAt;

    const served = new Set<number | TaskKind>();
    for (const task of tasks.sort((a, b) => readyAt(a) - readyAt(b))) {
      if (this.stopping.aborted || readyAt(task) > performance.now()) break;
      const owner = task.tenantId ?? task.kind;
      if (served.has(owner)) continue;
      served.add(owner);
      await this.runBatch(task.id);
    }
    return served.size > 0;
  }

  private async runBatch(id: string): Promise<void> {
    const { db, queues, log } = this.runtime;
    const backoff = this.backoffs.get(id)!;
    try {
      const progress = await withPartitions(db, () => db.transaction((store) => this.step(store, id)));
      queues.wakeLanes(progress?.lanes ?? []);
      backoff.failures = 0;
      backoff.readyAt = performance.now() + (progress ? 0 : WAIT_MS);
    } catch (err) {
      const backoffMs = Math.min(1000 * 2 ** backoff.failures++, MAX_BACKOFF_MS);
      backoff.readyAt = performance.now() + backoffMs;
      log[logLevelFor(err)](
        { err, task: id, restMs: backoffMs },
        "a task's batch failed and will be retried",
      );
    }
  }

  private async step(store: Store, id: string): Promise<TaskProgress | null> {
    const locked = await store.query(sql`
      SELECT id FROM tasks WHERE id = ${id}::uuid AND status = 'running' FOR NO KEY UPDATE SKIP LOCKED`);
    if (locked.length === 0) return null;
    const task = await store.prisma.task.findUniqueOrThrow({ where: { id } });
    const progress = await STEPS[task.kind](store, task, this.runtime.settings);
    if (progress) await store.prisma.task.updateMany({ where: { id }, data: progress.change });
    return progress;
  }
}
