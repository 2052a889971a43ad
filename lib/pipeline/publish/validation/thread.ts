import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import type { SchemaJobResponse, SchemaJob, SchemaJobResult, SchemaTasks, ThreadLimits } from "./protocol";

const IDLE_MS = 5 * 60_000;
const HEAP_MB = 512;
const YOUNG_HEAP_MB = 8;
const WAITING_BYTES = 32 * 1024 * 1024;

/**
 * Runs schemas away from the event loop. A check can still take as long as the size of its schema times that of its
 * data. The thread exists only while it is used.
 */
export class SchemaThread {
  private worker: Worker | undefined;
  private idle: NodeJS.Timeout | undefined;
  private lastId = 0;
  private readonly waiting = new Map<
    number,
    { resolve(outcome: SchemaJobResult): void; reject(error: unknown): void }
  >();
  private readonly bytesOf = new Map<string, number>();

  constructor(private readonly rules: ThreadLimits) {}

  keepReady(): Worker {
    this.idle?.refresh();
    return (this.worker ??= this.start());
  }

  async run<Name extends keyof SchemaTasks>(
    job: SchemaJob<Name>,
  ): Promise<SchemaJobResult<ReturnType<SchemaTasks[Name]>>> {
    const { owner, size } = job;
    if ((this.bytesOf.get(owner) ?? 0) > WAITING_BYTES) return { is: "turned_away", retryAfterS: 1 };
    const id = ++this.lastId;
    this.count(owner, size);
    try {
      this.keepReady().postMessage({ id, job });
      const outcome = await new Promise<SchemaJobResult>((resolve, reject) =>
        this.waiting.set(id, { resolve, reject }),
      );
      return outcome as SchemaJobResult<ReturnType<SchemaTasks[Name]>>;
    } finally {
      this.waiting.delete(id);
      this.count(owner, -size);
      this.idle?.refresh();
    }
  }

  private count(owner: string, change: number): void {
    const bytes = (this.bytesOf.get(owner) ?? 0) + change;
    if (bytes > 0) this.bytesOf.set(owner, bytes);
    else this.bytesOf.delete(owner);
  }

  private start(): Worker {
    const worker = new Worker(join(PACKAGE_ROOT, "dist", "schema-thread.js"), {
      workerData: this.rules,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    const end = () => {
      clearTimeout(this.idle);
      this.worker = this.idle = undefined;
      void worker.terminate();
    };
    worker.on("message", (answer: SchemaJobResponse) => {
      const waiter = this.waiting.get(answer.id);
      if ("outcome" in answer) waiter?.resolve(answer.outcome);
      else waiter?.reject(answer.error);
    });
    worker.on("error", (error) => {
      end();
      for (const { reject } of this.waiting.values()) reject(error);
    });
    worker.unref();
    this.idle = setTimeout(() => this.waiting.size === 0 && end(), IDLE_MS).unref();
    return worker;
  }
}
