import { sql, type Store } from "@/lib/platform/database/database";
import { logLevelFor } from "@/lib/platform/database/errors";
import type { TaskKind } from "@/lib/platform/database/generated/client";
import { withPartitions } from "@/lib/platform/database/partitions";
import type { Runtime } from "@/lib/platform/process/runtime";
import { broadcastStep } from "@/lib/features/broadcasts/task";
import { purgeStep } from "@/lib/features/tenants/purge-task";
import { replayStep } from "@/lib/features/replays/task";
import type { TaskProgress, TaskStep } from "./step";

const STEPS: Record<TaskKind, TaskStep> = { replay: replayStep, broadcast: broadcastStep, purge: purgeStep };

const WAIT_MS = 500;
const LONGEST_REST_MS = 60_000;

interface Standing {
  /** When its last turn ended, or later while it rests. */
  readyAt: number;
  failures: number;
}

/** Works through running tasks a page at a time. Any number of workers may do so at once. */
export class TaskRunner {
  private standings = new Map<string, Standing>();

  constructor(
    private readonly runtime: Runtime,
    private readonly stopping: AbortSignal,
  ) {}

  /** One page for each tenant, and for each kind of task that has none. False if there was nothing to try. */
  async runOnce(): Promise<boolean> {
    const tasks = await this.runtime.db.prisma.task.findMany({
      where: { status: "running" },
      select: { id: true, kind: true, tenantId: true },
      orderBy: { id: "asc" },
    });
    this.standings = new Map(
      tasks.map(({ id }) => [id, this.standings.get(id) ?? { readyAt: 0, failures: 0 }]),
    );
    const readyAt = ({ id }: { id: string }) => this.standings.get(id)!.readyAt;

    const served = new Set<number | TaskKind>();
    for (const task of tasks.sort((a, b) => readyAt(a) - readyAt(b))) {
      if (this.stopping.aborted || readyAt(task) > performance.now()) break;
      const owner = task.tenantId ?? task.kind;
      if (served.has(owner)) continue;
      served.add(owner);
      await this.takeTurn(task.id);
    }
    return served.size > 0;
  }

  private async takeTurn(id: string): Promise<void> {
    const { db, queues, log } = this.runtime;
    const standing = this.standings.get(id)!;
    try {
      const progress = await withPartitions(db, () => db.transaction((store) => this.step(store, id)));
      queues.wakeLanes(progress?.lanes ?? []);
      standing.failures = 0;
      standing.readyAt = performance.now() + (progress ? 0 : WAIT_MS);
    } catch (err) {
      const restMs = Math.min(1000 * 2 ** standing.failures++, LONGEST_REST_MS);
      standing.readyAt = performance.now() + restMs;
      log[logLevelFor(err)]({ err, task: id, restMs }, "a page of a task failed, and will be tried again");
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
