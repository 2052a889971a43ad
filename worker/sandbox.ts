import { isMainThread, parentPort, workerData } from "node:worker_threads";
import type { Report, Task, Terms } from "@/lib/platform/sandbox/protocol";
import { cpuMs, die, MOST_BYTES, watch, Watchdog } from "@/lib/platform/sandbox/watchdog";

// The process that runs transformations, one at a time. Its watchdog thread starts from this file too.

if (!isMainThread) {
  parentPort!.postMessage("watching");
  watch(workerData as Int32Array);
}

// A signal to every process of a service must leave it running while its parent drains.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
// Of several parts of an expression that fail, only the first is awaited.
process.on("unhandledRejection", () => {});
process.on("uncaughtException", (error) => die(String(error.stack)));
process.on("disconnect", () => die(""));

const watchdog = new Watchdog();
await watchdog.start(new URL(import.meta.url));
const { haveAGo } = await import("@/lib/platform/sandbox/go");

async function answer({ task, terms }: { task: Task; terms: Terms }): Promise<void> {
  const [startedAt, bytesBefore] = [cpuMs(), process.memoryUsage.rss()];
  watchdog.begin(terms.limitMs);
  const outcome = await haveAGo(task, terms.briefMs);
  const bytes = process.memoryUsage.rss();
  const report: Report = {
    ...outcome,
    cpuMs: cpuMs() - startedAt,
    grownMib: (bytes - bytesBefore) / 2 ** 20,
    isSpent: bytes > MOST_BYTES / 2,
  };
  if (watchdog.end()) process.send!(report);
}

// The first run compiles JSONata, which would take half of somebody's brief go.
await haveAGo({ expression: '{"sum": $sum(a[b > 0].b) & ""}', input: Buffer.from('{"a": [{"b": 1}]}') });

process.on("message", (order: Parameters<typeof answer>[0]) => void answer(order));
process.send!("ready");
