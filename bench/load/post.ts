import type { Dispatcher } from "undici";

/** Returns the response body, or rejects on a status other than 2xx. `dispatch` is undici's cheapest API. */
export function post(pool: Dispatcher, path: string, headers: Record<string, string>, body: Buffer) {
  return new Promise<Buffer[]>((resolve, reject) => {
    pool.dispatch({ method: "POST", path, headers, body }, new Collector(resolve, reject));
  });
}

class Collector implements Dispatcher.DispatchHandler {
  private readonly chunks: Buffer[] = [];
  private status = 0;

  constructor(
    private readonly resolve: (chunks: Buffer[]) => void,
    readonly onError: (error: Error) => void,
  ) {}

  onConnect(): void {}

  onHeaders(status: number): boolean {
    this.status = status;
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.chunks.push(chunk);
    return true;
  }

  onComplete(): void {
    if (this.status < 300) this.resolve(this.chunks);
    else
      this.onError(
        new Error(`A request failed with status ${this.status}: ${Buffer.concat(this.chunks).toString()}`),
      );
  }
}
