import { isMainThread, parentPort, workerData } from "node:worker_threads";
import type { Report, Task } from "@/lib/infra/transformer/protocol";
import { cpuMs, MOST_BYTES, watch, Watchdog } from "@/lib/infra/transformer/watchdog";

// The process that runs transformations, one at a time. Its watchdog thread starts from this file too.

if (!isMainThread) {
  parentPort!.postMessage("watching");
  watch(workerData as Int32Array);
}

// A signal to the whole group must leave it running while its parent drains.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
// Of several parts of an expression that fail, only the first is awaited.
process.on("unhandledRejection", () => {});
process.on("disconnect", () => process.exit());

const watchdog = new Watchdog();
const [{ evaluate }] = await Promise.all([
  import("@/lib/infra/transformer/evaluate"),
  watchdog.start(new URL(import.meta.url)),
]);

async function answer(task: Task): Promise<void> {
  const [startedAt, bytesBefore] = [cpuMs(), process.memoryUsage.rss()];
  watchdog.begin();
  const result = await evaluate(task);
  const bytes = process.memoryUsage.rss();
  const report: Report = {
    result,
    cpuMs: cpuMs() - startedAt,
    grownMib: (bytes - bytesBefore) / 2 ** 20,
    isSpent: bytes > MOST_BYTES / 2,
  };
  if (watchdog.end()) process.send!(report);
}

process.on("message", (task: Task) => void answer(task));
process.send!("ready");
