import { isMainThread, parentPort, workerData } from "node:worker_threads";
import type { Report, Task, Terms } from "@/lib/infra/transformer/protocol";
import { cpuMs, die, MOST_BYTES, watch, Watchdog } from "@/lib/infra/transformer/watchdog";

// The process that runs transformations, one at a time. Its watchdog thread starts from this file too.

if (!isMainThread) {
  parentPort!.postMessage("watching");
  await watch(workerData as Int32Array);
}

// A signal to the whole group must leave it running while its parent drains.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
// Of several parts of an expression that fail, only the first is awaited.
process.on("unhandledRejection", () => {});
process.on("uncaughtException", (error) => die(String(error.stack)));
process.on("disconnect", () => die(""));

const watchdog = new Watchdog();
await watchdog.start(new URL(import.meta.url));
const { evaluate } = await import("@/lib/infra/transformer/evaluate");

/** JSONata goes by the clock, so a task that lost its time to other processes has another go. */
async function evaluateFor(briefMs: number | undefined, task: Task, startedAt: number) {
  for (;;) {
    const goStartedAt = Date.now();
    const result = await evaluate(task, briefMs);
    const isUnfinished = Boolean(briefMs && result.failure && Date.now() - goStartedAt > briefMs);
    if (!isUnfinished || cpuMs() - startedAt >= briefMs!) return { result, isUnfinished };
  }
}

async function answer({ task, terms }: { task: Task; terms: Terms }): Promise<void> {
  const [startedAt, bytesBefore] = [cpuMs(), process.memoryUsage.rss()];
  watchdog.begin(terms);
  const outcome = await evaluateFor(terms.briefMs, task, startedAt);
  const bytes = process.memoryUsage.rss();
  const report: Report = {
    ...outcome,
    cpuMs: cpuMs() - startedAt,
    grownMib: (bytes - bytesBefore) / 2 ** 20,
    isSpent: bytes > MOST_BYTES / 2,
  };
  if (watchdog.end()) process.send!(report);
}

process.on("message", (order: Parameters<typeof answer>[0]) => void answer(order));
process.send!("ready");
