/** Longer delays overflow a timer. */
const LONGEST_MS = 2 ** 30;

/** Calls `ring` at the earliest time asked for. Asking is cheap, since a timer is only ever moved forward. */
export class WakeTimer {
  private timer: NodeJS.Timeout | undefined;
  private setFor = Infinity;
  private ringing = false;
  private stopped = false;

  constructor(private readonly ring: () => void) {}

  /** Once for everything that happens in this turn of the event loop. */
  soon(): void {
    if (this.ringing || this.stopped) return;
    this.ringing = true;
    setImmediate(() => {
      this.ringing = false;
      if (!this.stopped) this.ring();
    });
  }

  at(time: number): void {
    if (time >= this.setFor) return;
    clearTimeout(this.timer);
    this.setFor = time;
    this.timer = setTimeout(
      () => {
        this.setFor = Infinity;
        this.soon();
      },
      Math.min(Math.max(time - Date.now(), 1), LONGEST_MS),
    );
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }
}
