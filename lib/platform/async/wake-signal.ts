/** Lets a loop sleep until it is called for. A ring while the loop is at work ends its next sleep at once. */
export class WakeSignal {
  private rung = false;
  private wake: (() => void) | undefined;

  notify(): void {
    this.rung = true;
    this.wake?.();
  }

  /** Whether it rang, as opposed to the time running out. */
  async sleep(ms: number): Promise<boolean> {
    if (!this.rung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((this.wake = resolve), ms)));
      clearTimeout(timer);
    }
    const { rung } = this;
    this.rung = false;
    return rung;
  }
}
