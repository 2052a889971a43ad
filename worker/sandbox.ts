import { isMainThread, parentPort, workerData } from "node:worker_threads";
import type { Report, Task } from "@/lib/platform/sandbox/protocol";
import { cpuTimeMs, exit, MAX_MEMORY_BYTES, watch, Watchdog } from "@/lib/platform/sandbox/watchdog";

// The entry point of a sandbox process, and of its watchdog thread.

if (!isMainThread) {
  parentPort!.postMessage("watching");
  watch(workerData as Int32Array);
}

// A signal sent to every process of a service must leave the sandbox running while its parent drains.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
// When several parts of an expression fail, JSONata awaits only the first.
process.on("unhandledRejection", () => {});
process.on("uncaughtException", (error) => exit(String(error.stack)));
process.on("disconnect", () => exit(""));

const watchdog = new Watchdog();
await watchdog.start(new URL(import.meta.url));
// Imported here so that the watchdog thread does not load JSONata.
const { evaluate } = await import("@/lib/platform/sandbox/evaluate");

async function run(task: Task): Promise<void> {
  const [cpuBefore, bytesBefore] = [cpuTimeMs(), process.memoryUsage.rss()];
  watchdog.beginTask();
  const result = await evaluate(task);
  const bytes = process.memoryUsage.rss();
  const needsRestart = bytes > MAX_MEMORY_BYTES / 2;
  // Memory also builds up over many tasks, which is not the last tenant's fault.
  const hitLimit = needsRestart && bytes - bytesBefore > MAX_MEMORY_BYTES / 4;
  const report: Report = { result, cpuMs: cpuTimeMs() - cpuBefore, hitLimit, needsRestart };
  if (watchdog.endTask()) process.send!(report);
}

// The first run compiles JSONata, which must not count as a tenant's CPU time.
await evaluate({ expression: '{"sum": $sum(a[b > 0].b) & ""}', input: Buffer.from('{"a": [{"b": 1}]}') });

process.on("message", (task: Task) => void run(task));
process.send!("ready");
