/**
 * Tells whether a server of the operator's answers. Without this, a silent name server or egress proxy would look
 * like a silent receiver.
 */
export class HealthCheck {
  /** True from the start of a check until the server answers one. */
  isDown = false;
  #running: Promise<void> | undefined;

  /** `answers` must settle by itself, and never reject. */
  constructor(private readonly answers: () => Promise<boolean>) {}

  run(): Promise<void> {
    this.isDown = true;
    return (this.#running ??= this.answers().then((answered) => {
      this.isDown = !answered;
      this.#running = undefined;
    }));
  }
}
