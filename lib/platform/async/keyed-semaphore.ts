/** Limits how many calls with the same key run at once. The others wait in order of arrival. */
export class KeyedSemaphore {
  private readonly byKey = new Map<string, { running: number; waiting: (() => void)[] }>();

  constructor(private readonly limit: number) {}

  async run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const state = this.byKey.get(key) ?? { running: 0, waiting: [] };
    this.byKey.set(key, state);
    if (state.running < this.limit) state.running++;
    else await new Promise<void>((resolve) => state.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = state.waiting.shift();
      if (next) next();
      else if (--state.running === 0) this.byKey.delete(key);
    }
  }
}
