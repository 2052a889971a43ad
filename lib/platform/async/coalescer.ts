import { setImmediate as nextTurn } from "node:timers/promises";

interface Options<Item, Result> {
  /** Processes a batch in one round trip. Returns a result or an error for each item, in order, or nothing. */
  run: (items: Item[]) => Promise<(Result | Error)[] | void>;
  /** A batch takes items until their weights reach this. */
  maxWeight: number;
  weigh?: (item: Item) => number;
  /** When more is waiting than one batch takes, lower ranks go first. Defaults to oldest first. */
  rank?: (item: Item) => number;
  /** How long to let the next batch grow after this one. Leave it at 0 when idle, where waiting only adds delay. */
  lingerMs?: (lastBatch: Item[]) => number;
  /** An urgent item ends the wait immediately. */
  isUrgent?: (item: Item) => boolean;
  /** Whether an error is an outage. Any other error may be caused by one item, so the batch is split to isolate that item. */
  isOutage?: (error: unknown) => boolean;
}

interface Entry<Item, Result> {
  item: Item;
  weight: number;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** Runs one batch at a time. Items that arrive in the meantime form the next batch. */
export class Coalescer<Item, Result = void> {
  private waiting: Entry<Item, Result>[] = [];
  private running: Promise<void> | undefined;
  private skipPause = false;
  private endPause: (() => void) | undefined;
  /** The total weight of the items that are waiting or running. */
  backlog = 0;

  constructor(private readonly options: Options<Item, Result>) {}

  submit(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      const weight = this.options.weigh?.(item) ?? 1;
      this.backlog += weight;
      this.waiting.push({ item, weight, resolve, reject });
      this.running ??= this.drain();
      if (this.skipPause || !(this.backlog >= this.options.maxWeight || this.options.isUrgent?.(item)))
        return;
      this.skipPause = true;
      this.endPause?.();
    });
  }

  async idle(): Promise<void> {
    await this.running;
  }

  private async drain(): Promise<void> {
    await nextTurn();
    while (this.waiting.length > 0) {
      const batch = this.takeBatch();
      const startedAt = performance.now();
      this.skipPause = this.waiting.length > 0;
      await this.runBatch(batch);
      const lingerMs = this.options.lingerMs?.(batch.map(({ item }) => item)) ?? 0;
      const pauseMs = startedAt + lingerMs - performance.now();
      if (pauseMs >= 1 && !this.skipPause) await this.pause(pauseMs);
      await nextTurn();
    }
    this.running = undefined;
  }

  private async pause(ms: number): Promise<void> {
    let timer;
    await new Promise<void>((resolve) => (timer = setTimeout((this.endPause = resolve), ms)));
    clearTimeout(timer);
  }

  private takeBatch(): Entry<Item, Result>[] {
    const { rank, maxWeight } = this.options;
    if (rank && this.backlog > maxWeight) this.waiting.sort((a, b) => rank(a.item) - rank(b.item));
    let weight = 0;
    const last = this.waiting.findIndex((entry) => (weight += entry.weight) >= maxWeight);
    return this.waiting.splice(0, last < 0 ? Infinity : last + 1);
  }

  private async runBatch(batch: Entry<Item, Result>[]): Promise<void> {
    try {
      const results = await this.options.run(batch.map(({ item }) => item));
      batch.forEach((entry, index) => {
        const result = results ? results[index] : undefined;
        this.backlog -= entry.weight;
        if (result instanceof Error) entry.reject(result);
        else entry.resolve(result as Result);
      });
    } catch (error) {
      // The waiting items would hit the same outage, only later.
      if (this.options.isOutage?.(error) ?? true)
        return this.fail([...batch, ...this.waiting.splice(0)], error);
      if (batch.length === 1) return this.fail(batch, error);
      const half = batch.length >> 1;
      await this.runBatch(batch.slice(0, half));
      await this.runBatch(batch.slice(half));
    }
  }

  private fail(entries: Entry<Item, Result>[], error: unknown): void {
    for (const entry of entries) {
      this.backlog -= entry.weight;
      entry.reject(error);
    }
  }
}
