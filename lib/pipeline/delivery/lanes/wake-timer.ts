/** Longer delays overflow a timer. */
const MAX_DELAY_MS = 2 ** 30;

/** Calls back at the earliest time requested. Requests are cheap, because the timer is only ever moved earlier. */
export class WakeTimer {
  private timer: NodeJS.Timeout | undefined;
  private scheduledAt = Infinity;
  private isImmediatePending = false;
  private stopped = false;

  constructor(private readonly callback: () => void) {}

  /** Calls back once for all requests in this turn of the event loop. */
  soon(): void {
    if (this.isImmediatePending || this.stopped) return;
    this.isImmediatePending = true;
    setImmediate(() => {
      this.isImmediatePending = false;
      if (!this.stopped) this.callback();
    });
  }

  at(time: number): void {
    if (time >= this.scheduledAt) return;
    clearTimeout(this.timer);
    this.scheduledAt = time;
    this.timer = setTimeout(
      () => {
        this.scheduledAt = Infinity;
        this.soon();
      },
      Math.min(Math.max(time - Date.now(), 1), MAX_DELAY_MS),
    );
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }
}
