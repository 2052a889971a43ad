import { parentPort, workerData } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import { HookhaulError } from "@/lib/contract/errors";
import { isTimeout, runWithTimeLimit } from "@/lib/platform/async/time-limit";
import {
  isCompiled,
  compileAndCache,
  validatorCacheKey,
  NotCompiledError,
  type SchemaWithMode,
} from "./validator-cache";
import { rebuildStoppedRegex } from "./ajv/linear-regex";
import type { SchemaJobResponse, SchemaJob, SchemaJobResult, ThreadLimits } from "./protocol";
import { TASKS, type ValidationInput } from "./tasks";

/** A check within these is not costly. */
const FREE_MS = 25;
const FREE_BYTES_PER_MS = 10_000;
const LONGEST_DEBT_MS = 300_000;

const { limitMs, compileMs, debtFactor, creditMs, isShared } = workerData as ThreadLimits;
const lines = new Map<string, { id: number; job: SchemaJob }[]>();
const debts = new LRUCache<string, true>({ max: 10_000, ttlAutopurge: true, ttlResolution: 0 });
/** By form. Debt is an owner's, so each tenant that publishes the type would hold up the thread anew. */
const slowToCompile = new LRUCache<string, true>({ max: 10_000, ttl: LONGEST_DEBT_MS });

function run({ owner, task, input, size }: SchemaJob, alsoNeeded: SchemaWithMode[]): SchemaJobResult {
  const debtMs = Math.max(debts.getRemainingTTL(owner), 0);
  if (debtMs > creditMs) return { is: "turned_away", retryAfterS: Math.ceil((debtMs - creditMs) / 1000) };

  const schemas = new Set(
    task === "check" ? (input as ValidationInput[]).flatMap((check) => check.schemas) : [],
  );
  const forms = [...schemas].map((schema): SchemaWithMode => ({ ...schema, mode: "untilFirstError" }));
  const missing = [...forms, ...alsoNeeded].filter((form) => !isCompiled(form));
  if (missing.some((form) => slowToCompile.has(validatorCacheKey(form))))
    return { is: "too_costly", isKnown: true };
  let [startedAt, allowedMs] = [performance.now(), compileMs];
  let timedOut = false;
  try {
    if (missing.length > 0) runWithTimeLimit(compileMs, () => missing.forEach(compileAndCache));
    [startedAt, allowedMs] = [performance.now(), limitMs];
    return { is: "done", result: runWithTimeLimit(limitMs, () => TASKS[task](input as never)) };
  } catch (error) {
    if (error instanceof HookhaulError) return { is: "refused", errors: error.errors! };
    timedOut = isTimeout(error);
    if (!timedOut && !(error instanceof RangeError)) throw error;
    // Only the first had all of the time to itself.
    if (missing[0] && !isCompiled(missing[0])) slowToCompile.set(validatorCacheKey(missing[0]), true);
    return { is: "too_costly" };
  } finally {
    const endedAt = performance.now();
    rebuildStoppedRegex();
    // What passes the limit is mostly a wait for a core, and one such wait must not use up an owner's credit.
    const spentMs =
      Math.min(endedAt - startedAt, allowedMs) + Math.min(performance.now() - endedAt, compileMs);
    if (timedOut || spentMs > FREE_MS + size / FREE_BYTES_PER_MS) {
      const sharers = isShared && debtMs > creditMs / 2 ? debts.size : 1;
      const ttl = Math.min(debtMs + spentMs * debtFactor * sharers, LONGEST_DEBT_MS);
      if (ttl > 0) debts.set(owner, true, { ttl: Math.ceil(ttl) });
    }
  }
}

/** An error that nobody expected fails its own job, and spares those that wait. */
function answerTo(id: number, job: SchemaJob, alsoNeeded: SchemaWithMode[] = []): SchemaJobResponse {
  try {
    return { id, outcome: run(job, alsoNeeded) };
  } catch (error) {
    if (error instanceof NotCompiledError && alsoNeeded.length === 0) return answerTo(id, job, [error.form]);
    return { id, error };
  }
}

/** One job of the owner who has waited longest. New jobs come in between two of these. */
function takeTurn(): void {
  const [owner, line] = lines.entries().next().value!;
  const { id, job } = line.shift()!;
  lines.delete(owner);
  parentPort!.postMessage(answerTo(id, job));
  if (line.length > 0) lines.set(owner, line);
  if (lines.size > 0) setImmediate(takeTurn);
}

// The first check would otherwise pay for loading the code that it runs.
const sample = { hash: "", text: '{"properties":{"a":{"pattern":"^b+"}}}' };
for (const mode of ["untilFirstError", "throughout"] as const) compileAndCache({ ...sample, mode });
TASKS.check([{ field: "", data: '{"a":"a"}', schemas: [sample] }]);

parentPort!.on("message", (message: { id: number; job: SchemaJob }) => {
  const { owner } = message.job;
  if (lines.size === 0) setImmediate(takeTurn);
  if (!lines.has(owner)) lines.set(owner, []);
  lines.get(owner)!.push(message);
});
