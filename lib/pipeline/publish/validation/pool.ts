import { join } from "node:path";
import type { Piscina } from "piscina";
import { HookhaulError, invalidFields } from "@/lib/contract/errors";
import { Coalescer } from "@/lib/platform/async/coalescer";
import { KeyedSemaphore } from "@/lib/platform/async/keyed-semaphore";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import type { TaskResult } from "./task-handler";

const THREADS = 3;
const IDLE_MS = 5 * 60_000;
const MAX_QUEUED_BYTES = 32 * 1024 * 1024;
const BATCH_BYTES = 64 * 1024;
/** Added to each task's size, which limits a batch to 16 tasks. */
const TASK_OVERHEAD_BYTES = 4 * 1024;

interface Task {
  /** The entry point in `scripts/bundle.ts` that handles the input. */
  entry: "validation-thread" | "event-type-thread";
  tenant: string;
  eventType: string;
  input: unknown;
  bytes: number;
  /** By `process.hrtime.bigint()`, which threads share. A task that has not started by then is rejected. */
  deadline?: bigint;
}

/** A tenant's tasks for one event type run on one thread at a time, in batches, which saves round trips under load. */
const queues = new Map<string, Coalescer<Task, TaskResult>>();
/** A slow tenant or a slow event type always leaves a thread for the others. */
const [tenantLimit, typeLimit] = [new KeyedSemaphore(THREADS - 1), new KeyedSemaphore(THREADS - 1)];

let pool: Promise<Piscina> | undefined;
let idleTimer: NodeJS.Timeout | undefined;

/** Runs a task off the event loop. Returns undefined if the task timed out or overflowed the stack. */
export async function runInPool<Result>(task: Task): Promise<Result | undefined> {
  const key = `${task.tenant} ${task.eventType}`;
  const queue = queues.get(key) ?? newQueue();
  if (queue.backlog > MAX_QUEUED_BYTES) throw tooManyWaiting();
  queues.set(key, queue);
  clearTimeout(idleTimer);
  try {
    const { result, errors, expired } = await queue.submit(task);
    if (expired) throw tooManyWaiting();
    if (errors) throw invalidFields(errors);
    return result as Result | undefined;
  } finally {
    if (queue.backlog === 0 && queues.get(key) === queue) queues.delete(key);
    clearTimeout(idleTimer);
    if (queues.size === 0) idleTimer = setTimeout(stopPool, IDLE_MS).unref();
  }
}

const tooManyWaiting = () =>
  new HookhaulError(
    "rate_limited",
    "Too many schema checks are waiting. Send fewer requests at once, and retry this request.",
    { retryAfterS: 1 },
  );

const newQueue = () =>
  new Coalescer({ run: runBatch, weigh: ({ bytes }) => bytes + TASK_OVERHEAD_BYTES, maxWeight: BATCH_BYTES });

function runBatch(tasks: Task[]): Promise<(TaskResult | Error)[]> {
  const { entry, tenant, eventType } = tasks[0]!;
  const inputs = tasks.map(({ input, deadline }) => ({ input, deadline }));
  return tenantLimit.run(tenant, () =>
    typeLimit.run(eventType, async () =>
      (await (pool ??= startPool())).run(inputs, { filename: pathOf(entry) }),
    ),
  );
}

const pathOf = (entry: Task["entry"]) => join(PACKAGE_ROOT, "dist", `${entry}.js`);

async function startPool(): Promise<Piscina> {
  const { Piscina } = await import("piscina");
  return new Piscina({
    filename: pathOf("validation-thread"),
    // All threads start together, so that no publish waits for a new thread when a slow check arrives.
    minThreads: THREADS,
    maxThreads: THREADS,
    // A thread that waits on Atomics never returns to its event loop, so V8 never clears its WeakRefs.
    atomics: "disabled",
    recordTiming: false,
    resourceLimits: { maxOldGenerationSizeMb: 512, maxYoungGenerationSizeMb: 8 },
    // Piscina emits an error when a thread cannot start. Stopping the pool fails the tasks that would wait forever.
  }).on("error", stopPool);
}

function stopPool(): void {
  pool?.then((threads) => threads.destroy()).catch(() => {});
  pool = undefined;
}
