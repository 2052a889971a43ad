/** Lets a loop sleep until notified. A notification that arrives while the loop is busy ends its next sleep. */
export class WakeSignal {
  private notified = false;
  private wake: (() => void) | undefined;

  notify(): void {
    this.notified = true;
    this.wake?.();
  }

  /** Returns true if notified, and false on timeout. */
  async sleep(ms: number): Promise<boolean> {
    if (!this.notified) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((this.wake = resolve), ms)));
      clearTimeout(timer);
    }
    const { notified } = this;
    this.notified = false;
    return notified;
  }
}
