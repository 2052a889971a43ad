import { expireLeases } from "@/lib/engine/pull/settle";
import { logLevelFor } from "@/lib/infra/database/errors";
import { repeat } from "@/lib/infra/repeat";
import type { Runtime } from "@/lib/infra/runtime";
import { watchCanary } from "./canary";
import { Doorbell } from "./doorbell";
import { keepExpiring } from "./retention";
import { keepPassingOnNotices, raiseNotices } from "./notices";
import { keepFolding } from "./rollups";
import { TaskRunner } from "./task-runner";
import { keepUp } from "./upkeep";

const TASK_SWEEP_MS = 1000;
const LEASE_SWEEP_MS = 1000;
const UPKEEP_MS = 60_000;

/** Runs tasks and upkeep. Redis only says when to look: each loop also wakes by itself. */
export function startJobs(runtime: Runtime): { stop(): Promise<void> } {
  const { queues, log } = runtime;
  const stopping = new AbortController();
  const { signal } = stopping;
  const bells = { dispatch: new Doorbell(), upkeep: new Doorbell() };
  queues.consume("dispatch", () => bells.dispatch.ring());
  queues.consume("upkeep", () => bells.upkeep.ring());

  async function runTasks() {
    const runner = new TaskRunner(runtime, signal);
    while (!signal.aborted) {
      const progressed = await runner
        .round()
        .catch((err: unknown) => log.warn({ err }, "cannot look for tasks"));
      if (!progressed) await bells.dispatch.sleep(TASK_SWEEP_MS);
    }
  }

  async function runUpkeep() {
    let calledFor = false;
    while (!signal.aborted) {
      await keepUp(runtime, signal);
      await raiseNotices(runtime, Date.now()).catch((err: unknown) =>
        log[logLevelFor(err)]({ err }, "cannot give notices"),
      );
      if (!calledFor) queues.scheduleUpkeep(UPKEEP_MS);
      calledFor = await bells.upkeep.sleep(2 * UPKEEP_MS);
    }
  }

  const stopEndingLeases = repeat(log, "end the leases of pulls", LEASE_SWEEP_MS, () =>
    expireLeases(runtime, signal),
  );
  const loops = Promise.all([runTasks(), runUpkeep()]);
  const stopWatching = watchCanary(runtime);
  const stopFolding = keepFolding(runtime, signal);
  const stopExpiring = keepExpiring(runtime, signal);
  const stopNotices = keepPassingOnNotices(runtime, signal);
  return {
    async stop() {
      stopping.abort();
      await stopWatching();
      for (const bell of Object.values(bells)) bell.ring();
      await Promise.all([loops, stopEndingLeases(), stopFolding(), stopExpiring(), stopNotices()]);
    },
  };
}
