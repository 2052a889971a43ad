import { createContext, Script } from "node:vm";
import { parentPort, workerData } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import { HookhaulError } from "@/lib/contract/errors";
import type { Job, Outcome, ThreadRules } from "./protocol";
import { compiled, TASKS, validatorOf, type Check } from "./tasks";

/** A check within these is not costly. */
const FREE_MS = 25;
const FREE_BYTES_PER_MS = 10_000;

const { limitMs, compileMs, debtFactor, creditMs } = workerData as ThreadRules;
const lines = new Map<string, { id: number; job: Job }[]>();
const paidOffAt = new LRUCache<string, number>({ max: 10_000 });
const slot: { work?: () => unknown } = createContext({});
const runSlot = new Script("work()");

/** A script's timeout ends whatever the script has called. */
function within(timeout: number, work: () => unknown): unknown {
  slot.work = work;
  return runSlot.runInContext(slot, { timeout });
}

function run({ owner, task, input, size }: Job): Outcome {
  const debtMs = Math.max((paidOffAt.get(owner) ?? 0) - performance.now(), 0);
  if (debtMs > creditMs) return { is: "turned_away", retryAfterS: Math.ceil((debtMs - creditMs) / 1000) };

  const schemas = new Set(task === "check" ? (input as Check[]).flatMap((check) => check.schemas) : []);
  let startedAt = performance.now();
  try {
    const missing = [...schemas].filter(({ hash }) => !compiled.has(hash));
    if (missing.length > 0) within(compileMs, () => missing.map(validatorOf));
    startedAt = performance.now();
    return { is: "done", result: within(limitMs, () => TASKS[task](input as never)) };
  } catch (error) {
    if (error instanceof HookhaulError) return { is: "refused", errors: error.errors! };
    const timedOut = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    if (!timedOut && !(error instanceof RangeError)) throw error;
    // A pattern that was stopped halfway may have left its cache inconsistent.
    for (const { hash } of schemas) compiled.delete(hash);
    return { is: "too_costly" };
  } finally {
    const spentMs = performance.now() - startedAt;
    if (spentMs > Math.min(limitMs, FREE_MS + size / FREE_BYTES_PER_MS)) {
      paidOffAt.set(owner, performance.now() + debtMs + spentMs * debtFactor);
    }
  }
}

/** One job of the owner who has waited longest. New jobs come in between two of these. */
function takeTurn(): void {
  const [owner, line] = lines.entries().next().value!;
  const { id, job } = line.shift()!;
  lines.delete(owner);
  parentPort!.postMessage({ id, outcome: run(job) });
  if (line.length > 0) lines.set(owner, line);
  if (lines.size > 0) setImmediate(takeTurn);
}

// The first check would otherwise pay for loading the code that it runs.
TASKS.check([
  { field: "", data: '{"a":"a"}', schemas: [{ hash: "", text: '{"properties":{"a":{"pattern":"^b+"}}}' }] },
]);

parentPort!.on("message", (message: { id: number; job: Job }) => {
  const { owner } = message.job;
  if (lines.size === 0) setImmediate(takeTurn);
  if (!lines.has(owner)) lines.set(owner, []);
  lines.get(owner)!.push(message);
});
