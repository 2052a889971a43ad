/** Tells an outage of the operator's DNS resolver or egress proxy from an unresponsive receiver. */
export class HealthCheck {
  /** True from the start of a check until the server responds. */
  isDown = false;
  #running: Promise<void> | undefined;

  /** `probe` must settle by itself, and never reject. */
  constructor(private readonly probe: () => Promise<boolean>) {}

  run(): Promise<void> {
    this.isDown = true;
    return (this.#running ??= this.probe().then((responded) => {
      this.isDown = !responded;
      this.#running = undefined;
    }));
  }
}
