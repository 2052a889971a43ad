import { expirePullLeases } from "@/lib/pipeline/pull/end-leases";
import { logLevelFor } from "@/lib/platform/database/errors";
import { repeat } from "@/lib/platform/async/repeat";
import type { Runtime } from "@/lib/platform/process/runtime";
import { startCanaryJob } from "./canary/evaluate-job";
import { WakeSignal } from "@/lib/platform/async/wake-signal";
import { startRetentionJob } from "./retention/job";
import { startNoticeJobs, createScheduledNotices } from "./notices/jobs";
import { startRollupJob } from "./stats/rollup-job";
import { TaskRunner } from "./tasks/task-runner";
import { runMaintenance } from "./retention/maintenance-job";

const TASK_SWEEP_MS = 1000;
const LEASE_SWEEP_MS = 1000;
const UPKEEP_MS = 60_000;

/** Runs tasks and upkeep. Redis only says when to look: each loop also wakes by itself. */
export function startJobs(runtime: Runtime): { stop(): Promise<void> } {
  const { queues, log } = runtime;
  const stopping = new AbortController();
  const { signal } = stopping;
  const bells = { dispatch: new WakeSignal(), upkeep: new WakeSignal() };
  queues.consume("dispatch", () => bells.dispatch.notify());
  queues.consume("upkeep", () => bells.upkeep.notify());

  async function runTasks() {
    const runner = new TaskRunner(runtime, signal);
    while (!signal.aborted) {
      const progressed = await runner
        .runOnce()
        .catch((err: unknown) => log.warn({ err }, "cannot look for tasks"));
      if (!progressed) await bells.dispatch.sleep(TASK_SWEEP_MS);
    }
  }

  async function runUpkeep() {
    let calledFor = false;
    while (!signal.aborted) {
      await runMaintenance(runtime, signal);
      await createScheduledNotices(runtime, Date.now()).catch((err: unknown) =>
        log[logLevelFor(err)]({ err }, "cannot give notices"),
      );
      if (!calledFor) queues.scheduleUpkeep(UPKEEP_MS);
      calledFor = await bells.upkeep.sleep(2 * UPKEEP_MS);
    }
  }

  const stopEndingLeases = repeat(log, "end the leases of pulls", LEASE_SWEEP_MS, () =>
    expirePullLeases(runtime, signal),
  );
  const loops = Promise.all([runTasks(), runUpkeep()]);
  const stopWatching = startCanaryJob(runtime);
  const stopFolding = startRollupJob(runtime, signal);
  const stopExpiring = startRetentionJob(runtime, signal);
  const stopNotices = startNoticeJobs(runtime, signal);
  return {
    async stop() {
      stopping.abort();
      await stopWatching();
      for (const bell of Object.values(bells)) bell.notify();
      await Promise.all([loops, stopEndingLeases(), stopFolding(), stopExpiring(), stopNotices()]);
    },
  };
}
